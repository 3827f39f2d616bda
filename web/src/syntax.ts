// Colours for the editor. This only tells words, numbers and comments apart.

import {
  HighlightStyle,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const FOX = /^(?:def|let|in|if|else|lambda|true|false)$/;
const C = new RegExp(
  "^(?:auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|" +
    "int|long|register|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|" +
    "void|volatile|while|#\\w+)$",
);
const NO_KEYWORDS = /^$/;

const colours: Extension = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.keyword, class: "keyword" },
    { tag: [tags.number, tags.string], class: "literal" },
    { tag: tags.comment, class: "comment" },
  ]),
);

export function syntaxOf(name: string): Extension {
  if (/\.[ch]$/i.test(name)) return language(C, /^\/\/.*/, "//");
  if (/\.(s|asm)$/i.test(name)) return language(NO_KEYWORDS, /^(?:[;#!]|\/\/).*/, "#");
  if (/\.toml$/i.test(name)) return language(NO_KEYWORDS, /^#.*/, "#");
  return language(FOX, /^\/\/.*/, "//");
}

function language(keywords: RegExp, comment: RegExp, line: string): Extension {
  const token = (stream: StringStream, state: { inComment: boolean }): string | null => {
    if (state.inComment || stream.match("/*")) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(comment)) return "comment";
    if (stream.match(/^(["'])(?:\\.|[^\\])*?\1/)) return "string";
    if (stream.match(/^\d[\w.]*/)) return "number";
    if (stream.match(/^#?\w+/)) return keywords.test(stream.current()) ? "keyword" : null;
    stream.next();
    return null;
  };
  const startState = (): { inComment: boolean } => ({ inComment: false });
  const languageData = { commentTokens: { line } };
  return [StreamLanguage.define({ token, startState, languageData }), colours];
}

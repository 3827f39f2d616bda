// What the source and the assembly both have: breakpoints in a gutter, and marked lines.

import {
  type EditorState,
  type Extension,
  type Range,
  RangeSet,
  StateEffect,
  StateField,
} from "@codemirror/state";
import {
  type BlockInfo,
  Decoration,
  type DecorationSet,
  EditorView,
  GutterMarker,
  gutter,
  keymap,
} from "@codemirror/view";
import { make } from "./dom";

class Dot extends GutterMarker {
  override toDOM(): Node {
    return make("span", { className: "dot" });
  }
}

const dot = new Dot();
const setDots = StateEffect.define<number[]>();

const dots = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(old, { effects, changes, newDoc }): RangeSet<GutterMarker> {
    const lines = effects.find((effect) => effect.is(setDots))?.value as number[] | undefined;
    if (!lines) return old.map(changes);
    const kept = [...new Set(lines)].filter((line) => line <= newDoc.lines);
    return RangeSet.of(
      kept.map((line) => dot.range(newDoc.line(line).from)),
      true,
    );
  },
});

export function breakpointLines(state: EditorState): number[] {
  const lines = new Set<number>();
  state.field(dots).between(0, state.doc.length, (from) => {
    lines.add(state.doc.lineAt(from).number);
  });
  return [...lines];
}

export function withBreakpoints(lines: number[]): StateEffect<number[]> {
  return setDots.of(lines);
}

export interface Breakpoints {
  extension: Extension;
  /** For a neighbouring gutter, so that a click on it counts too. */
  domEventHandlers: { mousedown(view: EditorView, block: BlockInfo): boolean };
}

export function breakpoints(changed: () => void): Breakpoints {
  const toggle = (view: EditorView, offset: number): boolean => {
    const [line, lines] = [view.state.doc.lineAt(offset).number, breakpointLines(view.state)];
    const next = lines.includes(line) ? lines.filter((each) => each !== line) : [...lines, line];
    view.dispatch({ effects: setDots.of(next) });
    changed();
    return true;
  };
  const domEventHandlers = {
    mousedown: (view: EditorView, block: BlockInfo): boolean => toggle(view, block.from),
  };
  const extension = [
    dots,
    gutter({ class: "breakpoints", markers: (view) => view.state.field(dots), domEventHandlers }),
    keymap.of([{ key: "F9", run: (view) => toggle(view, view.state.selection.main.head) }]),
  ];
  return { extension, domEventHandlers };
}

/** A set of decorations that is replaced whole. */
export class Layer {
  private readonly replace = StateEffect.define<DecorationSet>();

  readonly extension: Extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (old, { effects, changes }) =>
      effects.find((effect) => effect.is(this.replace))?.value ?? old.map(changes),
    provide: (field) => EditorView.decorations.from(field),
  });

  of(ranges: Range<Decoration>[]): StateEffect<DecorationSet> {
    return this.replace.of(Decoration.set(ranges, true));
  }
}

export function markedLine(state: EditorState, line: number, name: string): Range<Decoration> {
  return Decoration.line({ class: name }).range(
    state.doc.line(Math.min(line, state.doc.lines)).from,
  );
}

export function reveal(offset: number): StateEffect<unknown> {
  return EditorView.scrollIntoView(offset, { y: "nearest", yMargin: 48 });
}

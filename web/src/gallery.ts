// The lessons, to choose from.

import { byId, make, prose } from "./dom";
import type { Lesson } from "./protocol";

export function fillGallery(lessons: Lesson[], chosen: (lesson: Lesson) => void): void {
  const card = (lesson: Lesson): HTMLElement => {
    const { files, options } = lesson.program;
    return make(
      "button",
      { type: "button", className: "card", onclick: () => chosen(lesson) },
      make("b", {}, lesson.title),
      make("span", {}, ...prose(lesson.advice)),
      make(
        "small",
        {},
        ...[files[0]?.name ?? "", ...options].map((word) => make("span", {}, word)),
      ),
    );
  };
  const sections = [...new Set(lessons.map(({ topic }) => topic))].map((topic) => {
    const cards = lessons.filter((lesson) => lesson.topic === topic).map(card);
    return make(
      "section",
      {},
      make("h3", {}, topic),
      make("div", { className: "cards" }, ...cards),
    );
  });
  byId("lessons").replaceChildren(...sections);
}

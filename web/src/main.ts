// Which program the page shows: a lesson, a link's, or the files that `fox view` was given.

import { chooseStride, chosenStride, connectControls, strides } from "./controls";
import { connectDivider } from "./divider";
import { baseName, byId, make } from "./dom";
import { ask, given, isPlayground } from "./engine";
import { fillGallery } from "./gallery";
import { type Link, readLink, writeLink } from "./link";
import { Options } from "./options";
import { showLesson, showLoaded, showNotice } from "./panels";
import type { Catalogue, Destination, Lesson, Program } from "./protocol";
import { Run, START } from "./run";

const TYPING_PAUSE_MILLISECONDS = 300;
const POLL_MILLISECONDS = 400;
const HINT =
  "Click a word to go to the step that wrote it, or an object to see what keeps it alive.";
const BLANK: Omit<Program, "files"> = {
  linked: 0,
  data: [],
  options: [],
  arguments: "",
  input: "",
  beside: "",
};

class Page {
  private readonly run = new Run({
    stride: chosenStride,
    edited: () => this.reloadSoon(),
    moved: ({ isLast, position: { step } }) => {
      this.resumption = isLast ? { kind: "end" } : { kind: "near", step, stride: "event" };
      this.updateAddressSoon();
    },
  });
  private readonly options: Options;
  /** What was opened, as JSON, to tell whether it has been changed. */
  private opened = "";
  /** Holds the parts of the program that the page has no field for. */
  private base = BLANK;
  private lesson: Lesson | undefined;
  /** The files that `fox view` was given, as they now are on disk. */
  private given: Program | null = null;
  private showsGiven = false;
  /** A changed program starts at about the step where the last one stood. */
  private resumption = START;
  private reloading: number | undefined;
  private addressing: number | undefined;

  constructor(private readonly catalogue: Catalogue) {
    this.options = new Options(catalogue.controls, () => this.reloadSoon());
    connectControls(this.run);
    connectDivider();
    fillGallery(catalogue.lessons, (lesson) => this.choose(() => this.openLesson(lesson, {})));
    for (const starter of document.querySelectorAll<HTMLElement>("[data-file]")) {
      const { file: name = "", text = "" } = starter.dataset;
      starter.onclick = (): Promise<void> =>
        this.choose(() => this.open({ ...BLANK, files: [{ name, text }] }, {}));
    }
    byId("share").onclick = (): Promise<void> => this.share();
    byId("download").onclick = (): void => this.download();
    byId("upload").onchange = (event): Promise<void> =>
      this.upload(event.target as HTMLInputElement);
    window.onhashchange = (): Promise<void> => this.follow();
  }

  async start(): Promise<void> {
    const first = isPlayground ? null : await given(0);
    this.given = first?.program ?? null;
    await this.follow();
    if (first?.problem) this.run.hint = first.problem;
    if (first?.program) void this.poll(first.version);
  }

  /** Opens what the address names, or else the given files, or else the first lesson. */
  private async follow(): Promise<void> {
    const read = await readLink(location.hash).catch((error: Error) => error);
    const link = read instanceof Error ? {} : read;
    const { lessons } = this.catalogue;
    const lesson = lessons.find(({ id }) => id === link.lesson) ?? (this.given ? null : lessons[0]);
    if (link.program) this.open(link.program, link);
    else if (lesson) this.openLesson(lesson, link);
    else if (this.given) this.open(this.given, link);
    this.showsGiven = !link.program && !lesson;
    if (read instanceof Error) this.run.hint = read.message;
  }

  /** The browser's Back button returns to what was open, with any edits. */
  private async choose(open: () => void): Promise<void> {
    byId<HTMLDialogElement>("gallery").close();
    const isEdited = this.run.editor
      .files()
      .some(({ text }, at) => text !== this.given?.files[at]?.text);
    history.replaceState(null, "", await writeLink(this.link(isEdited)));
    history.pushState(null, "");
    open();
    byId("transport").inert = false;
    byId("forward").focus();
  }

  private openLesson(lesson: Lesson, link: Link): void {
    this.open(lesson.program, { at: link.at, stride: link.stride ?? lesson.stride });
    this.lesson = lesson;
    showLesson(lesson, lesson.title);
  }

  private open(program: Program, { at, stride }: Link): void {
    this.run.editor.open(program.files);
    this.options.write(program);
    [this.base, this.resumption] = [program, START];
    chooseStride(
      Math.max(
        0,
        [...strides.options].findIndex(({ value }) => value === stride),
      ),
    );
    [this.lesson, this.showsGiven, this.run.hint] = [undefined, false, HINT];
    this.opened = JSON.stringify(this.program());
    showLesson(undefined, program.files[0]?.name ?? "");
    this.load(at ? { kind: "position", position: at } : START, true);
  }

  private program(): Program {
    return { ...this.base, files: this.run.editor.files(), ...this.options.read() };
  }

  private load(to: Destination, follows: boolean): void {
    clearTimeout(this.reloading);
    document.body.classList.remove("edited");
    this.run.load(this.program(), this.options.captions(), to, follows);
    this.updateAddressSoon();
  }

  private reloadSoon(): void {
    clearTimeout(this.reloading);
    document.body.classList.add("edited");
    this.reloading = setTimeout(() => this.load(this.resumption, false), TYPING_PAUSE_MILLISECONDS);
  }

  private async poll(version: number): Promise<void> {
    for (let [seen, problem] = [version, ""]; ; ) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      const latest = await given(seen).catch((error: Error) => error);
      if (latest instanceof Error) return showNotice(latest.message);
      if (latest.problem && latest.problem !== problem) showNotice(latest.problem);
      [seen, problem] = [latest.version, latest.problem ?? ""];
      this.given = latest.program ?? this.given;
      if (latest.program && this.showsGiven) {
        this.run.editor.update(latest.program.files);
        this.reloadSoon();
      }
    }
  }

  private link(isWhole: boolean): Link {
    const program = this.program();
    const moment = { at: this.run.moment?.position, stride: chosenStride() };
    if (this.lesson && JSON.stringify(program) === this.opened)
      return { lesson: this.lesson.id, ...moment };
    // Reloading the page should read the given files again.
    return this.showsGiven && !isWhole ? moment : { program, ...moment };
  }

  /** Browsers limit how often the address may change. */
  private updateAddressSoon(): void {
    clearTimeout(this.addressing);
    this.addressing = setTimeout(async () => {
      history.replaceState(null, "", await writeLink(this.link(false)));
    }, TYPING_PAUSE_MILLISECONDS);
  }

  private async share(): Promise<void> {
    const address = location.origin + location.pathname + (await writeLink(this.link(true)));
    const field = make("input", { value: address, readOnly: true, ariaLabel: "The link" });
    const isCopied = await navigator.clipboard?.writeText(address).then(
      () => true,
      () => false,
    );
    const holds = "It holds the program, its options and this step";
    const reach = isPlayground ? "" : ", and what follows `#` works on any playground";
    showNotice(`${isCopied ? "The link is copied." : "Copy this link."} ${holds}${reach}.`, field);
    if (!isCopied) field.select();
  }

  private download(): void {
    const { name, text } = this.run.editor.shownFile();
    const href = URL.createObjectURL(new Blob([text]));
    make("a", { href, download: baseName(name) }).click();
    URL.revokeObjectURL(href);
  }

  private async upload(field: HTMLInputElement): Promise<void> {
    const chosen = [...(field.files ?? [])];
    const files = await Promise.all(
      chosen.map(async (file) => ({ name: file.name, text: await decoded(file) })),
    );
    field.value = "";
    const isAside = (name: string): number => Number(/\.(h|toml)$/i.test(name));
    files.sort((a, b) => isAside(a.name) - isAside(b.name));
    const linked = Math.max(files.filter(({ name }) => !isAside(name)).length - 1, 0);
    if (files.length > 0) await this.choose(() => this.open({ ...BLANK, files, linked }, {}));
  }
}

/** Unlike `text()`, a reader heeds a byte-order mark. */
function decoded(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: reject });
    reader.onload = (): void => resolve(reader.result as string);
    reader.readAsText(file);
  });
}

ask("catalogue", {})
  .then((catalogue) => new Page(catalogue).start())
  .catch(({ message }: Error) => showLoaded({ runs: false, findings: [], problem: message }));

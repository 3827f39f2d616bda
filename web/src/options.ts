// Fields for the run's options, made from the list of them that the command line has.

import { byId, make, prose } from "./dom";
import type { Control, Program } from "./protocol";

/** Those that are always in view, with their labels. The others are under "More". */
const PROMINENT = new Map([
  ["machine", "Machine"],
  ["convention", "Convention"],
  ["O", "Level"],
  ["heap", "Heap"],
]);

type Field = HTMLInputElement | HTMLSelectElement;
export type Settings = Pick<Program, "options" | "arguments" | "input" | "beside">;

export class Options {
  private readonly fields = new Map<Control, Field>();
  private readonly arguments = byId<HTMLInputElement>("arguments");
  private readonly input = byId<HTMLTextAreaElement>("input");
  private readonly beside = byId<HTMLSelectElement>("beside");
  /** Those that no field stands for. */
  private others: string[] = [];

  constructor(controls: Control[], changed: () => void) {
    const rank = ({ name }: Control): number => [...PROMINENT.keys()].indexOf(name);
    for (const control of controls.toSorted((a, b) => rank(a) - rank(b))) {
      const [field, label] = [fieldFor(control), PROMINENT.get(control.name)];
      this.fields.set(control, field);
      if (label) {
        byId("prominent").append(make("label", { title: control.help }, label, field));
      } else {
        const name = make("code", {}, control.prefix.replace("=", ""));
        byId("further").append(
          make("label", {}, name, field, make("small", {}, ...prose(control.help))),
        );
      }
    }
    const conventions = controls.find(({ name }) => name === "convention")?.choices ?? [];
    this.beside.append(...conventions.map((name) => new Option(name)));
    for (const field of [...this.fields.values(), this.arguments, this.input, this.beside]) {
      field.addEventListener(field instanceof HTMLSelectElement ? "change" : "input", changed);
    }
  }

  read(): Settings {
    const options = [...this.fields].flatMap(([{ prefix, flag }, field]) => {
      if (flag) return (field as HTMLInputElement).checked ? [prefix] : [];
      return field.value.trim() ? [prefix + field.value.trim()] : [];
    });
    return {
      options: [...this.others, ...options],
      arguments: this.arguments.value,
      input: this.input.value,
      beside: this.beside.value,
    };
  }

  write(settings: Settings): void {
    const rest = new Set(settings.options);
    for (const [{ prefix, flag }, field] of this.fields) {
      const option = settings.options.find((it) => (flag ? it === prefix : it.startsWith(prefix)));
      if (option) rest.delete(option);
      if (flag) (field as HTMLInputElement).checked = option !== undefined;
      else set(field, option?.slice(prefix.length) ?? "");
    }
    this.others = [...rest];
    this.arguments.value = settings.arguments;
    this.input.value = settings.input;
    set(this.beside, settings.beside);
  }

  /** What to call each picture. */
  captions(): string[] {
    const own = [...this.fields].find(([{ name }]) => name === "convention")?.[1].value;
    return this.beside.value ? [own || "the machine's own", this.beside.value] : [""];
  }
}

function fieldFor({ name, prefix, flag, choices }: Control): Field {
  if (flag) return make("input", { name, type: "checkbox" });
  if (choices.length === 0) {
    return make("input", {
      name,
      placeholder: name === "heap" ? "grows" : "",
      autocomplete: "off",
      spellcheck: false,
    });
  }
  const shown = (choice: string): string => (prefix.endsWith("=") ? choice : prefix + choice);
  const options = choices.map((choice) => new Option(shown(choice), choice));
  return make("select", { name }, new Option("default", ""), ...options);
}

/** A value that the list lacks, such as a convention's file, joins it. */
function set(field: Field, value: string): void {
  field.value = value;
  if (field.value !== value) field.append(new Option(value, value, false, true));
}

import { setImmediate as breathe } from "node:timers/promises";
import sax from "sax";
import { FileError } from "../../../../platform/tables/table";

const DEEPEST = 50;
const MOST_HELD = 2_000_000;

/** An element, by its name less any prefix. */
export class Element {
  text = "";
  readonly children: Element[] = [];

  constructor(
    readonly name: string,
    readonly line: number,
    readonly attributes: Record<string, string>,
  ) {}

  /** `path` is names with slashes between. */
  all(path: string): Element[] {
    const step = (found: Element[], name: string): Element[] =>
      found.flatMap(({ children }) => children.filter((child) => child.name === name));
    return path.split("/").reduce(step, [this]);
  }

  /** The text of the first of these paths that has any. */
  first(...paths: string[]): string {
    return paths.flatMap((path) => this.all(path)).find(({ text }) => text)?.text ?? "";
  }

  /** Every text at or under it. */
  get texts(): string[] {
    return this.children.length > 0 ? this.children.flatMap(({ texts }) => texts) : [this.text];
  }
}

/** Gives each element as it ends, with its parent. One that `take` returns true for is then forgotten. */
export async function readXml(
  text: AsyncIterable<string>,
  take: (element: Element, parent: Element | undefined) => boolean,
): Promise<void> {
  const parser = sax.parser(true);
  const open: { element: Element; heldBefore: number }[] = [];
  let held = 0;
  const addText = (part: string): void => {
    const element = open.at(-1)?.element;
    if (element) element.text += part;
  };
  parser.ontext = addText;
  parser.oncdata = addText;
  parser.onerror = ({ message }) => {
    throw new FileError(`Line ${parser.line + 1}: the XML is damaged or cut off (${message.split("\n")[0]}).`);
  };
  parser.onopentag = ({ name, attributes }) => {
    const element = new Element(name.replace(/^.*:/, ""), parser.line + 1, attributes as Record<string, string>);
    if (open.push({ element, heldBefore: held++ }) > DEEPEST || held > MOST_HELD)
      throw new FileError(`Line ${element.line}: the XML is nested too deeply, or one entry is too large.`);
  };
  parser.onclosetag = () => {
    const { element, heldBefore } = open.pop() as (typeof open)[number];
    const parent = open.at(-1)?.element;
    element.text = element.text.trim();
    if (take(element, parent)) held = heldBefore;
    else parent?.children.push(element);
  };
  for await (const chunk of text) {
    parser.write(chunk);
    // Checkouts share this process.
    await breathe();
  }
  parser.close();
}

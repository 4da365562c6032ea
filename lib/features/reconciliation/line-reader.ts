import type { ReadPage } from "../../connectors/contract";
import { providerLabel, sentence } from "../../orders/wording";
import { ListReader } from "../list-reader";
import type { Line } from "./shared";

export type Unnumbered = Omit<Line, "line">;

/** Reads lists as numbered lines, and remembers why if it could not read everything. */
export class LineReader extends ListReader {
  gap: string | null = null;
  private count = 0;

  async *lines<Row>(
    first: ReadPage<Row>,
    signal: AbortSignal,
    convert: (rows: Row[]) => Unnumbered[] | Promise<Unnumbered[]>,
  ): AsyncGenerator<Line[]> {
    const name = providerLabel(this.provider);
    for await (const answer of this.pages(first, signal)) {
      if (answer.outcome !== "succeeded") {
        this.gap = `The ${name} list could not be read to its end. ${sentence(answer.detail)}`;
        return;
      }
      if (answer.value.unreadable) this.gap ??= `Some rows of the ${name} list could not be understood.`;
      yield this.numbered(await convert(answer.value.rows));
    }
  }

  /** The settings can change while a run waits. */
  lacksList(): void {
    this.gap = `${providerLabel(this.provider)} has no list to read.`;
  }

  numbered(lines: Unnumbered[]): Line[] {
    return lines.map((line) => ({ ...line, line: ++this.count }));
  }
}

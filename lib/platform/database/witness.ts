import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Logger } from "pino";
import { z } from "zod";
import { newId } from "../../orders/ids";
import { checkContinuity, type Mark } from "./continuity";
import type { Database } from "./database";

const markSchema = z.object({ id: z.string().regex(/^\w{1,64}$/), at: z.int().min(0).max(8e15) });

/** Remembers the last mark that the database acknowledged, where no restore reaches: in memory, and in a file. */
export class Witness {
  private readonly id = newId("mark");
  private mark: Mark | null = null;
  private saving: Promise<void> | null = null;
  private hasWarned = false;

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
    /** Processes can share it, since anybody's mark is evidence. */
    private readonly file?: string,
  ) {}

  /** When the database was last found not to continue the one before it for certain, if ever. */
  async look(): Promise<number | null> {
    const { mark, restoredAt } = await checkContinuity(this.db, this.id, this.mark ?? (await this.read()));
    if (mark.at >= (this.mark?.at ?? 0)) this.mark = mark;
    // A slow disk must not hold up the heartbeat.
    if (this.file) this.saving ??= this.save(this.file);
    return restoredAt;
  }

  async saved(): Promise<void> {
    await this.saving;
  }

  private async read(): Promise<Mark | null> {
    if (!this.file) return null;
    try {
      return markSchema.parse(JSON.parse(await readFile(this.file, "utf8")));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") this.warn(error);
      return null;
    }
  }

  private async save(file: string): Promise<void> {
    try {
      const draft = `${file}.${this.id}`;
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify(this.mark));
      await rename(draft, file);
    } catch (error) {
      this.warn(error);
    }
    this.saving = null;
  }

  private warn(err: unknown): void {
    if (!this.hasWarned) this.log.warn({ err }, "the heartbeat's file cannot be used, so a restore can go unnoticed");
    this.hasWarned = true;
  }
}

import { hash } from "node:crypto";

/** Choices that depend only on the seed and on how many were made before. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  next() {
    return hash("sha256", `${this.seed} ${this.drawn++}`, "buffer").readUInt32BE() / 2 ** 32;
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  pick<const Item>(items: readonly Item[]) {
    return items[Math.floor(this.next() * items.length)] as Item;
  }
}

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { z } from "zod";
import type { Handler } from "../feature";

/** The manual's own page, which an installed package has too. */
const FILE = join(createRequire(import.meta.url).resolve("onceover/package.json"), "../docs/glossary.md");

export interface Term {
  word: string;
  meaning: string;
}

export interface Topic {
  title: string;
  terms: Term[];
}

/** Links lead to other pages of the manual, which the dashboard does not serve. */
function plain(markdown: string): string {
  return markdown.replace(/\[([^\]]+)\]\([^)]+\)/g, "$1").replace(/`|\*\*/g, "");
}

/** Each second-level heading is a topic, and each row of its table, after the headings, is a term. */
export async function readGlossary(): Promise<Topic[]> {
  const [, ...sections] = (await readFile(FILE, "utf8")).split(/^## /m);
  return sections.map((section) => {
    const [, ...rows] = section.matchAll(/^\| (.+?) \| (.+) \|$/gm);
    return {
      title: section.split("\n", 1).join().trim(),
      terms: rows.map(([, word = "", meaning = ""]) => ({ word: plain(word), meaning: plain(meaning) })),
    };
  });
}

export const glossary: Handler<unknown, Topic[]> = { permission: "read", input: z.unknown(), handle: readGlossary };

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { helpFor, PAGE_HELP } from "../../../components/help/pages";
import { readGlossary } from "../../../lib/features/help/glossary";

test("every page has help, and a page under another falls back on that one's", () => {
  const pages = readdirSync("app/(desk)", { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith("page.tsx"),
  );
  const paths = pages.map((file) => `/${file.replace(/\/?page\.tsx$/, "")}`);
  // It only redirects.
  expect(paths.filter((path) => !helpFor(path))).toEqual(["/search"]);
  expect(["/orders", "/orders/ord_1", "/finance/payouts/po_1"].map((path) => helpFor(path)?.title)).toEqual([
    "Orders",
    "An order",
    "Payouts",
  ]);
});

test("each word that a page's help names is in the manual's glossary once, as plain text", async () => {
  const terms = (await readGlossary()).flatMap((topic) => topic.terms);
  const named = Object.values(PAGE_HELP).flatMap(({ words }) => words);
  expect(named.filter((name) => terms.filter(({ word }) => word === name).length !== 1)).toEqual([]);
  expect(terms.filter(({ word, meaning }) => word === "Word" || /[`|]|\]\(/.test(meaning))).toEqual([]);
});

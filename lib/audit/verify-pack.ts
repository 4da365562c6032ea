import { hash } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join, sep } from "node:path";
import { unzipSync } from "fflate";
import type { z } from "zod";
import { ChainCheck } from "./chain-check";
import { type Checkpoint, leafOf, parseCheckpoint } from "./checkpoint";
import { addFinding, newReport, type Report } from "./findings";
import { rootFrom } from "./merkle";
import {
  CHECKPOINTS,
  MANIFEST,
  type Manifest,
  manifestSchema,
  orderFile,
  type PackedOrder,
  packedOrderSchema,
  SIGNATURE,
} from "./pack-format";
import { isSignedBy } from "./signing";
import { StreamCheck } from "./stream-check";

const MOST_MEGABYTES = 512;

type Files = Map<string, Buffer>;

/** Counts bytes as they are met, and throws past the limit. */
function sizeLimit(): (bytes: number) => true {
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (total > MOST_MEGABYTES * 2 ** 20) throw new Error(`it holds more than ${MOST_MEGABYTES} MB`);
    return true;
  };
}

async function readAll(path: string): Promise<[name: string, content: Uint8Array][]> {
  const admit = sizeLimit();
  const found = await stat(path);
  if (!found.isDirectory() && admit(found.size))
    return Object.entries(unzipSync(await readFile(path), { filter: ({ originalSize }) => admit(originalSize) }));
  const files: [string, Uint8Array][] = [];
  for (const name of await readdir(path, { recursive: true })) {
    const file = await stat(join(path, name));
    if (file.isFile() && admit(file.size)) files.push([name.replaceAll(sep, "/"), await readFile(join(path, name))]);
  }
  return files;
}

/** The ZIP file, the folder that it was unpacked to, or that folder zipped again. */
async function readPack(path: string): Promise<Files> {
  const all = await readAll(path);
  const root = all.find(([name]) => basename(name) === MANIFEST)?.[0].slice(0, -MANIFEST.length) ?? "";
  return new Map(
    all.filter(([name]) => name.startsWith(root)).map(([name, bytes]) => [name.slice(root.length), Buffer.from(bytes)]),
  );
}

function readJson<Value>(schema: z.ZodType<Value>, bytes: Buffer | undefined): Value | null {
  try {
    return schema.parse(JSON.parse(String(bytes)));
  } catch {
    return null;
  }
}

function verifyFiles(report: Report, files: Files, manifest: Manifest): void {
  if (!isSignedBy(manifest.publicKey, files.get(MANIFEST) ?? "", String(files.get(SIGNATURE)).trim()))
    addFinding(report, { problem: "edited", message: `${MANIFEST} does not match its signature.` });
  for (const [name, digest] of Object.entries(manifest.files)) {
    const bytes = files.get(name);
    if (!bytes) addFinding(report, { problem: "removed", message: `${name} was removed.` });
    else if (hash("sha256", bytes) !== digest)
      addFinding(report, { problem: "edited", message: `${name} was edited.` });
  }
}

function verifyChain(report: Report, files: Files, manifest: Manifest, held: Checkpoint[]): Map<number, Checkpoint> {
  const lines = String(files.get(CHECKPOINTS) ?? "").split("\n");
  const checkpoints = lines.flatMap((line) => parseCheckpoint(line) ?? []);
  const chain = new ChainCheck(report, held, checkpoints[0]?.number ?? 1, manifest.earlierKeys);
  for (const checkpoint of checkpoints) chain.read(checkpoint);
  if (held.length > 0 && !held.some(({ publicKey }) => publicKey === report.publicKey))
    addFinding(report, { problem: "edited", message: "The pack is not signed by the key of the checkpoint given." });
  return new Map(checkpoints.map((checkpoint) => [checkpoint.number, checkpoint]));
}

function verifyOrder(report: Report, id: string, order: PackedOrder, checkpoints: Map<number, Checkpoint>): void {
  const check = new StreamCheck(id);
  check.recorded = order.head;
  for (const seal of order.seals) {
    const signed = checkpoints.get(seal.checkpoint);
    if (signed && seal.stream === id && rootFrom(leafOf(seal), seal.index, signed.seals, seal.path) === signed.root)
      check.expect(seal);
    else
      addFinding(report, { problem: "edited", message: `Checkpoint ${seal.checkpoint} did not sign ${id} as it is.` });
  }
  for (const entry of order.entries) {
    const call = Number(/"call":(\d+)/.exec(entry.facts)?.[1]);
    const evidence = order.calls.filter(({ seq }) => seq === call).map(({ digest }) => digest);
    check.read({ ...entry, evidence, due: true });
  }
  addFinding(report, check.end());
  report.streams += 1;
  report.entries += order.entries.length;
}

/** Needs no database and no settings. */
export async function verifyPack(path: string, held: Checkpoint[]): Promise<Report> {
  const files = await readPack(path).catch((error: Error) => {
    throw new Error(`Cannot read ${path} as an audit pack, which is a ZIP file or its folder: ${error.message}`);
  });
  const manifest = readJson(manifestSchema, files.get(MANIFEST));
  if (!manifest) throw new Error(`${path} is not an audit pack: its ${MANIFEST} is missing or cannot be read.`);
  const report = newReport(manifest.publicKey);
  verifyFiles(report, files, manifest);
  const checkpoints = verifyChain(report, files, manifest, held);
  for (const id of [...manifest.random, ...manifest.manual]) {
    const order = readJson(packedOrderSchema, files.get(orderFile(id)));
    if (order) verifyOrder(report, id, order, checkpoints);
    else addFinding(report, { problem: "removed", stream: id, message: `Order ${id} is missing or cannot be read.` });
  }
  return report;
}

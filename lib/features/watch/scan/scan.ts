import { hasSmallQuota } from "../../../connectors/contract";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../orders/durations";
import type { Span } from "../../../orders/watch/watch";
import { providerLabel } from "../../../orders/wording";
import type { WatchScan } from "../../../platform/database/generated/client";
import type { EngineContext } from "../../context";
import { addCoverage, Covered, type CoveredList } from "../coverage";
import { linkByIds, markOwnOrders } from "../links";
import { matchAll } from "../match";
import { loadWatching, saveWatching, type Watching } from "../settings";
import { KeyTally } from "./keys";
import { doubtOf, keysOf, linkageSince } from "./linkage";
import { paymentLists, type ScanList, supplierLists } from "./lists";
import { Periods } from "./periods";
import { readList, titleOf } from "./read";
import { forgetEmptyOrders, forgetNumbers, judgeAllAgain, judgeQuestionsAgain, withdrawCoverage } from "./relink";
import { type Gap, latestScan, MOST_DAYS, type ScanKind, type ScanState, type ScanStatus, stateOf } from "./scans";
import { type Source, sourcesOf } from "./sources";
import { survey } from "./survey";

/** One scan, from its settings to its cases. */

/** What was read longer ago than this is read again, since it may have changed. */
const RESUME_WITHIN_MS = DAY_MS;
const SMALL_QUOTA_EVERY_MS = 6 * HOUR_MS;

/**
 * By provider: stores its records from somewhere other than a list, such as a file, and gives the time that they
 * cover in full, if any.
 */
export type StandIns = ReadonlyMap<string, () => Promise<Span | null>>;

interface Covering {
  provider: string;
  list: CoveredList;
  span: Span;
}

function noListGap({ name: provider, side }: Source): Gap {
  const unjudged =
    side === "payments"
      ? "its payments were not read and no booking is called unpaid"
      : "its bookings were not read and no payment is called unbooked";
  const text = `${providerLabel(provider)} has no list, so ${unjudged}. Give its report with scan --file, or leave it out if the shop does not use it.`;
  return { provider, why: "no_list", text };
}

export class Scanning {
  status: ScanStatus = "reading";
  readonly state: ScanState;
  private readonly kind: ScanKind;
  private readonly tally = new KeyTally();
  private readonly coverings: Covering[] = [];
  private readonly scannedAt = new Map<string, number>();

  constructor(
    private readonly context: EngineContext,
    private readonly row: WatchScan,
    private readonly signal: AbortSignal,
    private readonly standIns: StandIns = new Map(),
  ) {
    this.kind = row.kind as ScanKind;
    this.state = { ...stateOf(row), step: "Starting", gaps: [] };
  }

  async run(): Promise<ScanStatus> {
    const { context, row, kind, state, signal, standIns } = this;
    const saved = await loadWatching(context.db);
    const orderField = row.orderField ?? saved?.orderField ?? null;
    const named = row.providers.length > 0 ? row.providers : (saved?.providers ?? []);
    const all = sourcesOf(context.engine, { providers: named });
    const sources = all.filter(({ name, isUsed }) => isUsed || standIns.has(name));
    const needsField = orderField === null && sources.some(({ side, hasList }) => side === "payments" && hasList);
    if (needsField && kind === "asked") {
      await survey(await this.listsOf(sources, null, row.days), this.tally, state, signal);
      return "needs_field";
    }

    const providers = named.length > 0 || sources.length < all.length ? sources.map(({ name }) => name) : [];
    const days = kind === "asked" ? await this.settle(saved, { orderField, providers }, all) : row.days;
    await this.takeStandIns(sources);
    await this.read(await this.listsOf(await this.dueOf(sources), orderField, days));
    this.status = "matching";
    state.step = "Linking the records";
    await this.conclude(sources, orderField, days);
    signal.throwIfAborted();
    // A schedule is not failing for what it can never read.
    const counts = ({ why }: Gap): boolean => kind === "asked" || (why !== "no_list" && why !== "forbidden");
    return state.gaps.some(counts) ? "incomplete" : "complete";
  }

  /** Saves the settings, and takes over what an unfinished scan has read. Gives the days to read. */
  private async settle(saved: Watching | null, chosen: Omit<Watching, "mayRepair">, all: Source[]): Promise<number> {
    const { context, row, state } = this;
    const { prisma } = context.db;
    const now = context.engine.now();
    const isNewField = chosen.orderField !== (saved?.orderField ?? null);
    const listed = all.filter(({ hasList }) => hasList).map(({ name }) => name);
    const daysStored = await prisma.$transaction(
      async (transaction) => {
        await saveWatching(transaction, chosen);
        if (String(chosen.providers) !== String(saved?.providers ?? [])) await judgeAllAgain(transaction);
        if (!isNewField) return 0;
        await withdrawCoverage(transaction, listed, ["payments", "refunds", "bookings"]);
        return forgetNumbers(transaction, listed, now);
      },
      { timeout: 10 * MINUTE_MS },
    );

    // A scan that was stopped before its turn has nothing to hand on.
    const last = await prisma.watchScan.findFirst({
      where: { kind: "asked", id: { not: row.id }, NOT: { state: { path: ["done"], equals: {} } } },
      orderBy: { id: "desc" },
    });
    const isUnfinished = (one: WatchScan): boolean =>
      one.status === "stopped" || one.status === "failed" || stateOf(one).gaps.some(({ why }) => why === "failed");
    const earlier = Object.keys(state.done).length === 0 && last && isUnfinished(last) ? stateOf(last) : state;
    const lists = Object.entries(isNewField ? {} : earlier.done);
    state.done = Object.fromEntries(
      lists.map(([list, spans]) => [list, spans.filter(({ readAt }) => readAt > now - RESUME_WITHIN_MS)]),
    );
    return Math.min(MOST_DAYS, Math.max(row.days, daysStored));
  }

  /** Leaves out a supplier with a small quota that the schedule has read lately. How that went still stands. */
  private async dueOf(sources: Source[]): Promise<Source[]> {
    const { context, row } = this;
    if (this.kind !== "recent") return sources;
    const where = { kind: this.kind, id: { not: row.id } };
    const last = await context.db.prisma.watchScan.findFirst({ where, orderBy: { id: "desc" } });
    const turnOf = ({ startedAt }: WatchScan): number => Math.floor(startedAt.getTime() / SMALL_QUOTA_EVERY_MS);
    if (!last || turnOf(last) !== turnOf(row)) return sources;
    const isSpared = (name: string | null): boolean =>
      hasSmallQuota(context.engine.providers.suppliers.get(name ?? "") ?? {});
    this.state.gaps.push(...stateOf(last).gaps.filter(({ provider }) => isSpared(provider)));
    return sources.filter(({ name }) => !isSpared(name));
  }

  /** Bookings go first, so that the payment of each one is there to be read, and refunds last for the same reason. */
  private async listsOf(sources: Source[], orderField: string | null, days: number): Promise<ScanList[]> {
    const { db, engine } = this.context;
    const periods = new Periods(this.kind, days, engine.now(), await Covered.load(db));
    const reading = { prefix: engine.installation.prefix, orderField, tally: this.tally, traffic: engine.traffic };
    const [bookings, payments, returns]: [ScanList[], ScanList[], ScanList[]] = [[], [], []];
    for (const { name } of sources) {
      const [supplier, lists] = [engine.providers.suppliers.get(name), engine.providers.payments.get(name)?.lists];
      if (supplier)
        bookings.push(
          ...supplierLists(supplier, reading, periods.made(name, "bookings"), await periods.checkIns(db, supplier)),
        );
      if (!lists) continue;
      const [paid, ...back] = paymentLists(name, lists, reading, (list) => periods.made(name, list));
      payments.push(paid);
      returns.push(...back);
    }
    return [...bookings, ...payments, ...returns];
  }

  private async takeStandIns(sources: Source[]): Promise<void> {
    const covered = await Covered.load(this.context.db);
    for (const source of sources) {
      const { name: provider, side, hasList } = source;
      const take = this.standIns.get(provider);
      if (take) this.state.step = `Reading ${providerLabel(provider)}'s file`;
      const span = await take?.();
      if (span) this.coverings.push({ provider, list: side, span });
      if (span || hasList) continue;
      const until = covered.around(provider, side, Infinity)?.until;
      const day = until && new Date(until).toISOString().slice(0, 10);
      const known = `${providerLabel(provider)} has no list, and its files reach ${day}. Nothing later is called missing there.`;
      const undated = `${providerLabel(provider)}'s files were read, but nothing is called missing there: that takes dated rows and --files-complete.`;
      const gap = noListGap(source);
      this.state.gaps.push({ ...gap, text: take ? undated : day ? known : gap.text });
    }
  }

  private async read(lists: ScanList[]): Promise<void> {
    const { context, state, signal } = this;
    for (const [index, list] of lists.entries()) {
      const { provider, name, span, lagMs } = list;
      const hasFailed = (gap: Gap): boolean => gap.provider === provider && gap.why === "failed";
      // It is the same list, asked another way.
      if (name === "upcoming stays" && state.gaps.some(hasFailed)) continue;
      state.step = `Reading ${titleOf(list)}`;
      const begunAt = context.engine.now();
      const until = Math.min(span.until, begunAt - (lagMs ?? 0));
      const gap = await readList(context, list, state, signal, (share) => {
        state.share = (index + share) / lists.length;
      });
      if (gap) state.gaps.push(gap);
      else if (name === "refunds" && this.kind === "asked") this.scannedAt.set(provider, begunAt);
      if (name === "upcoming stays") {
        // Without the older bookings, a balance would look like a payment for nothing.
        if (gap && this.kind === "asked" && this.coverings.at(-1)?.provider === provider) this.coverings.pop();
      } else if (!gap && name !== "disputes") this.coverings.push({ provider, list: name, span: { ...span, until } });
    }
    state.share = 1;
  }

  private async conclude(sources: Source[], orderField: string | null, days: number): Promise<void> {
    const { context, kind, state, signal } = this;
    const { db, engine } = context;
    await linkByIds(db);
    if (kind !== "recent") await judgeQuestionsAgain(db.prisma);
    const doubted = await this.doubtedLists(sources, orderField, days);
    for (const { provider, list, span } of this.coverings) {
      if (!doubted.includes(list) && span.from < span.until) await addCoverage(db, provider, list, span);
    }
    await markOwnOrders(db, engine.now() - (days + 1) * DAY_MS);
    await matchAll(context, {
      signal,
      scannedAt: this.scannedAt,
      onProgress(told): void {
        state.step = `Checking orders (${told.toLocaleString("en-GB")})`;
      },
    });
    if (kind !== "recent") await forgetEmptyOrders(db);
  }

  /** A scheduled scan sees too few orders to tell by, so it looks as far back as the last that somebody started. */
  private async doubtedLists(sources: Source[], orderField: string | null, days: number): Promise<CoveredList[]> {
    const { context, kind, state, tally } = this;
    const { db, engine } = context;
    const asked = kind === "asked" ? null : await latestScan(db.prisma, "asked");
    const [linkage, keys] = await Promise.all([
      linkageSince(db, engine.now() - Math.max(days, asked?.days ?? 0) * DAY_MS - DAY_MS),
      keysOf(db, tally),
    ]);
    Object.assign(state, { keys, sampled: tally.payments });
    const covered = await Covered.load(db);
    const isWhole = (list: Source["side"]): boolean => {
      const isRead = ({ name }: Source): boolean =>
        this.coverings.some((one) => one.provider === name && one.list === list) ||
        covered.around(name, list, Infinity) !== null;
      const ofSide = sources.filter(({ side }) => side === list);
      return ofSide.length > 0 && ofSide.every(isRead);
    };
    const doubt = doubtOf(linkage, {
      ...{ orderField, keys },
      isWhole: { payments: isWhole("payments"), bookings: isWhole("bookings") },
    });
    if (!doubt) return [];
    state.gaps.push({ provider: null, why: "unlinked", text: doubt.text });
    const providers = sources.map(({ name }) => name);
    if (kind !== "asked") return doubt.lists;
    await withdrawCoverage(db.prisma, providers, doubt.lists);
    // Orders are not made of its values, which can be personal.
    if (doubt.isWrongField && linkage.charges > 0) {
      const listed = sources.filter(({ hasList }) => hasList).map(({ name }) => name);
      await saveWatching(db.prisma, { orderField: null });
      await forgetNumbers(db.prisma, listed, engine.now());
    }
    return doubt.lists;
  }
}

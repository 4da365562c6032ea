import { decide } from "../../../lib/orders/decision/decide";
import { isHalted } from "../../../lib/orders/decision/interruptions";
import { Random } from "../simulation/random";
import { HAPPENINGS, type Happening } from "./happenings";
import { modelsOf, type Payer, pairingsOf, SEARCHES, type Search } from "./pairings";
import { Story } from "./run";
import { openingOf, SALES, type Sale } from "./sales";
import { checkNoDeadEnd, finish, isOver, OPENINGS, type Opening, telling } from "./search";
import { strains, supplierEvents } from "./strains";

/** Stories with more faults than the search can try, picked at random. The model and the checks are the search's. */

export const MOST_FAULTS = 6;

/** Settling an ending takes longer than its story, so only some are tried, and every halted one. */
const SETTLED_ONE_IN = 16;

/** The most steps between two faults. Some stories bunch theirs, and others spread them up to the stay. */
const SPACINGS = [2, 4, 8, 16];

export const KINDS = {
  ...HAPPENINGS,
  supplier: (run: Story) => [...HAPPENINGS.supplier(run), ...supplierEvents(run)],
  strain: strains,
};

type Kind = keyof typeof KINDS;

/** These are possible at fewer moments than the rest, so they are likelier at those. */
const FLEETING: Kind[] = ["call", "call", "call", "strain", "events", "events", "news"];
const LOTS = [...(Object.keys(KINDS) as Kind[]), ...FLEETING];

interface Start {
  name: string;
  opening: Opening;
  by: Payer;
  traits: Search[2];
}

function start(name: string, opening: Opening, by: Payer, traits: Search[2]): Start {
  return { name: `${name}, by ${by}, ${traits}`, opening, by, traits };
}

const PLAIN = SEARCHES.map(([name, ...pairing]) => start(name, OPENINGS[name], ...pairing));
const SOLD = Object.entries<Sale>(SALES).flatMap(([name, sale]) =>
  pairingsOf(sale).map((pairing) => start(name, openingOf(sale), ...pairing)),
);

/** Orders take these in turn. Most orders are plain, and those have fewer starts, so theirs come round more often. */
export const STARTS = [...PLAIN, ...SOLD, ...PLAIN, ...PLAIN];

export const startOf = (number: number) => STARTS[number % STARTS.length] as Start;

function pickHappening(run: Story, random: Random): [Kind, Happening] | null {
  for (let kinds = LOTS; kinds.length > 0; ) {
    const kind = random.pick(kinds);
    const possible: Happening[] = KINDS[kind](run);
    if (possible.length > 0) return [kind, random.pick(possible)];
    kinds = kinds.filter((other) => other !== kind);
  }
  return null;
}

export class Simulation {
  readonly transitions = new Set<string>();
  /** How often each thing was met, under its heading. */
  readonly counts: Record<string, Record<string, number>> = {};
  /** An opening has no chance in it, so it is played once. */
  private readonly opened = new Map<Start, Story>();

  constructor(
    private readonly seed: number,
    private readonly decision = decide,
  ) {}

  /** One order's story, which depends only on the seed and its number. Throws if it breaks a promise. */
  tell(number: number) {
    const random = new Random(`${this.seed} ${number}`);
    const upTo = (most: number) => Math.floor(random.next() * (most + 1));
    const run = this.open(startOf(number)).fork();
    run.story.unshift(`SEED=${this.seed} ORDER=${number}`);
    run.jitter = random.next();
    const [wanted, spacing] = [upTo(MOST_FAULTS), random.pick(SPACINGS)];
    let [faults, stepsLeft] = [0, upTo(spacing)];

    const disturb = () => {
      if (faults === wanted || (stepsLeft-- > 0 && !isOver(run))) return false;
      const picked = pickHappening(run, random);
      if (!picked) return false;
      this.count("happenings", picked[0]);
      [faults, stepsLeft, run.jitter] = [faults + 1, upTo(spacing), random.next()];
      run.undergo(picked[1]);
      return true;
    };

    telling(run, () => {
      finish(run, disturb);
      this.count("faults", faults);
      this.count("endings", run.order.state);
      if (run.order.progress.cases.length === 0 || !(isHalted(run.order) || random.chance(1 / SETTLED_ONE_IN))) return;
      // What settling it meets is not counted.
      run.setting = { ...run.setting, decide: this.decision };
      checkNoDeadEnd(run);
      this.count("endings", "settled by an operator");
    });
    return run;
  }

  /** The promise that it breaks, if any, with the story. */
  judge(number: number): string[] {
    try {
      this.tell(number);
      return [];
    } catch (error) {
      return [(error as Error).message];
    }
  }

  private open(from: Start) {
    const known = this.opened.get(from);
    if (known) return known;
    const { name, opening, by, traits } = from;
    const setting = { ...modelsOf(by, traits), decide: this.counted, transitions: this.transitions };
    const run = new Story(setting, by === "account");
    run.story.push(name);
    run.isCalm = true;
    telling(run, () => opening(run));
    this.opened.set(from, run);
    return run;
  }

  private readonly counted: typeof decide = (order, fact, context) => {
    const change = this.decision(order, fact, context);
    for (const { kind, facts } of change?.entries ?? []) {
      if (kind === "case_opened") this.count("cases", `${facts?.cause}`);
      if (kind === "action") this.count("actions", `${facts?.action}`);
    }
    if (change?.ended) this.count("answers", change.ended.answer.outcome);
    return change;
  };

  private count(heading: string, name: string | number) {
    this.counts[heading] ??= {};
    this.counts[heading][name] = (this.counts[heading][name] ?? 0) + 1;
  }
}

import { HAPPY_PATH, STATES, type State, TRANSITIONS } from "@/lib/orders/states";

/** The happy path is the spine. Stuck spans it from above, since any step can wait there. */
export const WAITING: State = "pending_reconciliation";

const CELLS: Record<State, [column: number, row: number]> = {
  pending_reconciliation: [0, 0],
  created: [0, 1],
  priced: [1, 1],
  payment_authorised: [2, 1],
  supplier_booked: [3, 1],
  payment_captured: [4, 1],
  confirmed: [5, 1],
  price_failed: [0, 2],
  payment_action_required: [1, 2],
  voiding: [2, 2],
  supplier_pending: [3, 2],
  modifying: [4, 2],
  cancelling: [5, 2],
  watched: [0, 3],
  payment_failed: [1, 3],
  voided: [2, 3],
  supplier_failed: [3, 3],
  cancelled: [5, 3],
};

const NODE_WIDTH = 156;
const GAP = 32;
const CORNER = 7;
export const WIDTH = 6 * NODE_WIDTH + 5 * GAP;

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
  x: number;
  y: number;
}

export interface Edge {
  from: State;
  to: State;
  path: string;
  /** The highest that it reaches. */
  top: number;
  /** A `rare` edge is drawn only when it is asked about or was taken. */
  weight: "spine" | "branch" | "waiting" | "rare";
}

export interface Layout {
  height: number;
  boxes: Record<State, Box>;
  edges: Edge[];
}

type Point = [x: number, y: number];

function place(state: State, nodeHeight: number): Box {
  const [column, row] = CELLS[state];
  const left = column * (NODE_WIDTH + GAP);
  const top = row * (nodeHeight + GAP);
  const right = state === WAITING ? WIDTH : left + NODE_WIDTH;
  return { left, right, top, bottom: top + nodeHeight, x: (left + right) / 2, y: top + nodeHeight / 2 };
}

/** Down the gutter beside a state, between it and the waiting bar. */
function fromBar(bar: Box, box: Box, offset: number): Point[] {
  const last = box.right === WIDTH;
  const gutter = (last ? box.left - GAP / 2 : box.right + GAP / 2) + offset;
  return [
    [gutter, bar.bottom],
    [gutter, box.y - 8],
    [last ? box.left : box.right, box.y - 8],
  ];
}

/** To a neighbour, or over the states that a move leaves out. */
function alongRow(a: Box, b: Box): Point[] {
  const [exit, entry] = b.x > a.x ? [a.right, b.left] : [a.left, b.right];
  if (Math.abs(entry - exit) === GAP)
    return [
      [exit, a.y],
      [entry, b.y],
    ];
  const above = a.top - GAP / 2;
  return [
    [a.x + 44, a.top],
    [a.x + 44, above],
    [b.x - 44, above],
    [b.x - 44, b.top],
  ];
}

/** Corners of a right-angled line. Opposite moves between two states run side by side. */
function route(from: State, to: State, boxes: Layout["boxes"]): Point[] {
  const [a, b] = [boxes[from], boxes[to]];
  const down = b.y > a.y;
  const lane = TRANSITIONS[to].includes(from) ? (down ? 6 : -6) : 0;
  const [exit, entry] = down ? [a.bottom, b.top] : [a.top, b.bottom];
  const adjacent = Math.abs(entry - exit) === GAP;

  if (from === WAITING && !adjacent) return fromBar(a, b, 4);
  if (to === WAITING && !adjacent) return fromBar(b, a, -4).reverse();
  if (adjacent && (a.x === b.x || from === WAITING || to === WAITING)) {
    const x = (from === WAITING ? b.x : a.x) + lane;
    return [
      [x, exit],
      [x, entry],
    ];
  }
  if (a.y === b.y) return alongRow(a, b);
  const side = Math.sign(b.x - a.x) || -1;
  const [drop, inset] = weigh(from, to) === "rare" ? [5, 22] : [lane * 0.7, 44];
  const bend = exit + (down ? GAP : -GAP) / 2 + drop;
  const [start, end] = [a.x + side * inset + lane, b.x - side * inset + lane];
  if (!adjacent) {
    // It arrives above the middle, where another move may leave.
    const [gutter, y] = [b.left - GAP / 2, b.y - 8];
    return [
      [start, exit],
      [start, bend],
      [gutter, bend],
      [gutter, y],
      [b.left, y],
    ];
  }
  return [
    [start, exit],
    [start, bend],
    [end, bend],
    [end, entry],
  ];
}

function step([x, y]: Point, [towardsX, towardsY]: Point, distance: number): string {
  return `${x + Math.sign(towardsX - x) * distance} ${y + Math.sign(towardsY - y) * distance}`;
}

function rounded(points: Point[]): string {
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (before && after) return `L${step(point, before, CORNER)}Q${point.join(" ")} ${step(point, after, CORNER)}`;
      return before ? `L${step(point, before, 2)}` : `M${point.join(" ")}`;
    })
    .join("");
}

function weigh(from: State, to: State): Edge["weight"] {
  const onSpine = [from, to].filter((state) => (HAPPY_PATH as readonly State[]).includes(state)).length;
  const [columns, rows] = [CELLS[to][0] - CELLS[from][0], CELLS[to][1] - CELLS[from][1]];
  if (onSpine === 2) return columns === 1 ? "spine" : "rare";
  if (from === WAITING || to === WAITING) return onSpine ? "waiting" : "rare";
  // Most steps can be voided. The nearest way in stands for the rest, which would cross their neighbours.
  return Math.abs(columns) > 1 || (to === "voiding" && columns !== 0 && rows !== 0) ? "rare" : "branch";
}

export function layOut(nodeHeight: number): Layout {
  const boxes = Object.fromEntries(STATES.map((state) => [state, place(state, nodeHeight)])) as Layout["boxes"];
  const edges = STATES.flatMap((from) =>
    TRANSITIONS[from].map((to) => {
      const points = route(from, to, boxes);
      return { from, to, path: rounded(points), top: Math.min(...points.map(([, y]) => y)), weight: weigh(from, to) };
    }),
  );
  return { height: 4 * nodeHeight + 3 * GAP, boxes, edges };
}

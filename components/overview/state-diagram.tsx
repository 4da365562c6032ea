"use client";

import { type ReactNode, useId, useState } from "react";
import { STATE_TONES } from "@/components/orders/appearance";
import { StateIcon } from "@/components/orders/state-badge";
import { formatCount, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { STATES, type State } from "@/lib/orders/states";
import { STATE_LABELS } from "@/lib/orders/wording";
import { type Box, type Edge, type Layout, layOut, WAITING, WIDTH } from "./diagram-layout";

const WITH_COUNTS = layOut(54);
const COMPACT = layOut(30);

/** In drawing order, so that a line that matters lies over one that does not. */
const STROKES = {
  hidden: "hidden",
  faint: "stroke-edge [stroke-dasharray:2_3]",
  plain: "stroke-edge",
  firm: "stroke-faint stroke-[1.5]",
  lit: "stroke-accent stroke-[1.75]",
};
type Stroke = keyof typeof STROKES;

const RESTING_STROKES: Record<Edge["weight"], Stroke> = {
  spine: "firm",
  branch: "plain",
  waiting: "faint",
  rare: "hidden",
};

function Edges({ layout, strokeOf }: { layout: Layout; strokeOf: (edge: Edge) => Stroke }): ReactNode {
  const id = useId();
  return Object.entries(STROKES).map(([stroke, className]) => (
    <g key={stroke} className={`fill-none ${className}`}>
      <marker id={id + stroke} markerUnits="userSpaceOnUse" orient="auto" overflow="visible">
        <path d="M-4.5-3.2L0 0l-4.5 3.2" strokeLinecap="round" strokeLinejoin="round" strokeDasharray="none" />
      </marker>
      {layout.edges
        .filter((edge) => strokeOf(edge) === stroke)
        .map(({ from, to, path }) => (
          <path key={from + to} d={path} markerEnd={`url(#${id + stroke})`} />
        ))}
    </g>
  ));
}

const FILLS = {
  idle: "fill-card stroke-line",
  filled: "fill-(--tone-wash) stroke-(--tone)/35",
  current: "fill-(--tone-wash) stroke-(--tone) stroke-2",
};

/** Among the states of our own checkout, "Watched" would read as one of them. */
function labelOf(state: State): string {
  return state === "watched" ? "Run elsewhere" : STATE_LABELS[state];
}

function Node({
  state,
  box,
  fill,
  count,
}: {
  state: State;
  box: Box;
  fill: keyof typeof FILLS;
  count?: number;
}): ReactNode {
  const labelY = count === undefined ? box.y : box.top + 17;
  const ink = fill === "idle" ? "fill-faint" : "fill-(--tone-ink)";
  return (
    <g style={STATE_TONES[state]} className={`toned text-[15px] xl:text-[13px] ${ink}`}>
      <rect
        {...{ x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top, rx: 9 }}
        className={`group-hover:stroke-(--tone) ${FILLS[fill]}`}
      />
      <g className={fill === "idle" ? "opacity-55" : undefined}>
        <StateIcon state={state} x={box.left + 10} y={labelY - 7} />
      </g>
      <text x={box.left + 30} y={labelY + 4.5} className="font-medium">
        {labelOf(state)}
      </text>
      {count !== undefined && (
        <text
          x={box.left + 30}
          y={box.bottom - 11}
          className={`text-[18px] tabular-nums ${count ? "font-semibold" : ""}`}
        >
          {formatCount(count)}
        </text>
      )}
      {state === WAITING && (
        <text x={box.right - 14} y={box.y + 4.5} textAnchor="end">
          A step whose outcome is unknown waits here until a provider or a person settles it
        </text>
      )}
    </g>
  );
}

function viewBox(top: number, bottom: number): string {
  return `-3 ${top - 3} ${WIDTH + 6} ${bottom - top + 6}`;
}

/** Every state with its count. Pointing at one lights every move into and out of it. */
export function CountsDiagram({ counts }: { counts: Record<State, number> }): ReactNode {
  const [asked, setAsked] = useState<State | null>(null);
  const strokeOf = ({ from, to, weight }: Edge): Stroke =>
    from === asked || to === asked ? "lit" : RESTING_STROKES[weight];
  return (
    <svg viewBox={viewBox(0, WITH_COUNTS.height)} aria-label="State diagram" className="w-full">
      <Edges layout={WITH_COUNTS} strokeOf={strokeOf} />
      {STATES.filter((state) => state !== "watched" || counts.watched > 0).map((state) => (
        <Link
          key={state}
          href={`/orders?state=${state}`}
          aria-label={`${labelOf(state)}: ${plural(counts[state], "order")}`}
          className="group"
          onPointerEnter={() => setAsked(state)}
          onPointerLeave={() => setAsked(null)}
          onFocus={() => setAsked(state)}
          onBlur={() => setAsked(null)}
        >
          <Node
            state={state}
            box={WITH_COUNTS.boxes[state]}
            fill={counts[state] ? "filled" : "idle"}
            count={counts[state]}
          />
        </Link>
      ))}
    </svg>
  );
}

/** One order's way through the states, oldest first. The rows of trouble that it never reached are left off. */
export function PathDiagram({ path }: { path: State[] }): ReactNode {
  const { boxes } = COMPACT;
  const reached = [boxes.created, ...path.map((state) => boxes[state])];
  const taken = COMPACT.edges.filter(({ from, to }) => path.some((state, at) => state === from && path[at + 1] === to));
  const top = Math.min(...[...reached, ...taken].map((part) => part.top));
  const bottom = Math.max(...reached.map((box) => box.bottom));
  const shown = STATES.filter((state) => state !== "watched" && boxes[state].y > top && boxes[state].y < bottom);
  const strokeOf = (edge: Edge): Stroke => {
    if (taken.includes(edge)) return "lit";
    const { from, to, weight } = edge;
    const ordinary = weight === "spine" || weight === "branch";
    return ordinary && shown.includes(from) && shown.includes(to) ? "faint" : "hidden";
  };
  const label = `Path: ${path.map((state) => STATE_LABELS[state]).join(", then ")}`;
  return (
    <svg viewBox={viewBox(top, bottom)} role="img" aria-label={label} className="w-full">
      <Edges layout={COMPACT} strokeOf={strokeOf} />
      {shown.map((state) => (
        <Node
          key={state}
          state={state}
          box={boxes[state]}
          fill={state === path.at(-1) ? "current" : path.includes(state) ? "filled" : "idle"}
        />
      ))}
    </svg>
  );
}

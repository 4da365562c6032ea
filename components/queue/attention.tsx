import { ChevronDown, ChevronRight, CircleSlash, Layers, type LucideIcon, Scale, Siren, Stamp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { batchPath, batchProgress } from "@/components/batches/wording";
import { formatCount, formatSums, plural } from "@/components/ui/format";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { incidentPath, originLabel } from "@/lib/features/queue/shared";
import type { Queue } from "@/lib/features/queue/views";
import { askedText } from "@/lib/orders/stakes";
import { ACTION_LABELS } from "@/lib/orders/wording";
import { Deadline } from "./case-table";

const MOST_APPROVALS = 5;

interface LineProps {
  icon: LucideIcon;
  href: string;
  title: string;
  alarming?: boolean;
  aside?: ReactNode;
  children: ReactNode;
}

function Line({ icon: Icon, href, title, alarming, aside, children }: LineProps): ReactNode {
  return (
    <li className="not-first:border-t">
      <Link href={href} className="-outline-offset-2 flex items-center gap-3 px-4 py-2.5 hover:bg-sunken max-md:px-3">
        <Icon className={`size-4 shrink-0 ${alarming ? "text-danger" : "text-faint"}`} />
        <span className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-4">
          <span className="min-w-0">
            <span className="block font-medium">{title}</span>
            <span className="block text-soft text-xs">{children}</span>
          </span>
          {aside}
        </span>
        <ChevronRight className="size-4 shrink-0 text-faint" />
      </Link>
    </li>
  );
}

type AttentionProps = Partial<Pick<Queue, "incidents" | "orderless" | "approvals" | "unmet" | "batches">> & {
  label: string;
  /** On a phone it starts as one line, since what follows is what the page is for. */
  folds?: boolean;
};

/** What stands above single cases: incidents, approvals and batches, one line each. */
export function Attention(props: AttentionProps): ReactNode {
  const { label, incidents = [], orderless = 0, approvals = [], unmet = [], batches = [] } = props;
  const [open, setOpen] = useState(false);
  if (incidents.length + orderless + approvals.length + unmet.length + batches.length === 0) return null;
  const kinds = [
    [incidents.length + Math.sign(orderless), "incident", "incidents"],
    [approvals.length, "approval waiting", "approvals waiting"],
    [unmet.length, "request not carried out", "requests not carried out"],
    [batches.length, "batch", "batches"],
  ] as const;
  const isAlarming = orderless > 0 || incidents.some(({ needPerson }) => needPerson > 0);
  return (
    <div className="card overflow-hidden">
      {props.folds && (
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="-outline-offset-2 flex w-full items-center gap-3 px-3 py-2 text-left font-medium aria-expanded:border-b md:hidden"
        >
          <Siren className={`size-4 shrink-0 ${isAlarming ? "text-danger" : "text-faint"}`} />
          <span className="flex-1">
            {kinds.flatMap(([count, noun, nouns]) => (count > 0 ? plural(count, noun, nouns) : [])).join(", ")}
          </span>
          <ChevronDown className={`size-4 shrink-0 text-faint ${open ? "rotate-180" : ""}`} />
        </button>
      )}
      <ul aria-label={label} className={props.folds && !open ? "max-md:hidden" : undefined}>
        {incidents.map((incident) => (
          <Line
            key={incidentPath(incident)}
            icon={Siren}
            alarming={incident.needPerson > 0}
            href={incidentPath(incident)}
            title={`${originLabel(incident)}: ${plural(incident.cases, "case")}`}
            aside={<Deadline deadline={incident.deadline} />}
          >
            Incident, began <Time at={incident.startedAt} />. {formatSums(incident.atRisk)} at risk.{" "}
            {incident.needPerson < incident.cases &&
              `${formatCount(incident.cases - incident.needPerson)} being checked.`}
          </Line>
        ))}
        {orderless > 0 && (
          <Line
            icon={Scale}
            alarming
            href="/reconciliation"
            title={`${plural(orderless, "provider record")} with no order`}
          >
            Incident. Reconciliation found bookings or payments under our references that no order accounts for.
          </Line>
        )}
        {approvals
          .slice(0, MOST_APPROVALS)
          .map(({ id, orderId, reference, instruction, requester, stake, requestedAt }, index) => (
            <Line
              key={id}
              icon={Stamp}
              href={`/orders/${orderId}`}
              title={`Awaiting approval: ${ACTION_LABELS[instruction.action]}, ${askedText({ instruction, stake })}`}
              aside={
                index === MOST_APPROVALS - 1 &&
                approvals.length > MOST_APPROVALS &&
                `${formatCount(approvals.length - MOST_APPROVALS)} more behind it`
              }
            >
              {requester.name} asked <Time at={requestedAt} />, on order {reference}.
            </Line>
          ))}
        {unmet.slice(0, MOST_APPROVALS).map(({ id, orderId, reference, action, requestedAt, decliner }) => (
          <Line
            key={id}
            icon={CircleSlash}
            href={`/orders/${orderId}`}
            title={`Your request to ${ACTION_LABELS[action]} ${decliner ? `was declined by ${decliner}` : "lapsed"}`}
          >
            You asked <Time at={requestedAt} />, on order {reference}. It was not carried out.
          </Line>
        ))}
        {batches.map((batch) => (
          <Line key={batch.id} icon={Layers} href={batchPath(batch)} title={`Batch: ${batch.title}`}>
            {batchProgress(batch)} {batch.by}, <Time at={batch.createdAt} />.
          </Line>
        ))}
      </ul>
    </div>
  );
}

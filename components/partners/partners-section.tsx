import type { ReactNode } from "react";
import type { Propose } from "@/components/settings/change-dialog";
import { AddButton, ChangeButton, Remainder } from "@/components/settings/parts";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { TONES } from "@/components/ui/tone";
import type { ApiKeyRow, Listed, PartnerKeys } from "@/lib/features/settings/views";
import { NEW_PARTNER, newKey, revocation, rotation } from "./key-changes";

function Key({ partner, row, propose }: { partner: PartnerKeys; row: ApiKeyRow; propose: Propose }): ReactNode {
  const { hint, createdAt, usedAt, endsAt, ended } = row;
  const of = `key ${hint}`;
  return (
    <li className="flex min-h-11 flex-wrap items-center gap-x-3 gap-y-0.5 px-3 py-1.5">
      <code className={`font-mono text-xs ${ended ? "text-faint line-through" : ""}`}>ok_…{hint}</code>
      {endsAt && (
        <Badge tone={ended ? TONES.neutral : TONES.caution}>
          <span>
            {ended ? "Stopped" : "Stops"} <Time at={endsAt} />
          </span>
        </Badge>
      )}
      <span className="flex-1 basis-48 text-faint text-xs">
        Made <Time at={createdAt} /> · {usedAt ? "Last used " : "Never used"}
        {usedAt && <Time at={usedAt} />}
      </span>
      <span className="-mx-2 flex">
        {!endsAt && (
          <ChangeButton change={rotation(partner, row)} propose={propose} of={of}>
            Rotate
          </ChangeButton>
        )}
        {!ended && (
          <ChangeButton change={revocation(partner, row)} propose={propose} of={of}>
            Revoke
          </ChangeButton>
        )}
      </span>
    </li>
  );
}

function Partner({ partner, propose }: { partner: PartnerKeys; propose: Propose }): ReactNode {
  const { id, name, keys } = partner;
  return (
    <li className="grid gap-1 px-4 pt-2 pb-3.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <h3 className="wrap-anywhere font-medium">{name}</h3>
        {keys.every(({ ended }) => ended) && <Badge tone={TONES.bad}>No working API key</Badge>}
        <Link href={`/partners/${id}`} className="link mr-auto text-xs">
          Permissions and webhooks<span className="sr-only"> of {name}</span>
        </Link>
        <ChangeButton change={newKey(partner)} propose={propose} of={`for ${name}`}>
          New key
        </ChangeButton>
      </div>
      <ul className="divide-y rounded-lg border empty:hidden">
        {keys.map((row) => (
          <Key key={row.id} partner={partner} row={row} propose={propose} />
        ))}
      </ul>
    </li>
  );
}

interface PartnersSectionProps {
  partners: Listed<PartnerKeys>;
  searching: boolean;
  propose: Propose;
}

export function PartnersSection({ partners, searching, propose }: PartnersSectionProps): ReactNode {
  const add = <AddButton change={NEW_PARTNER} propose={propose} />;
  return (
    <Panel title="Partners and API keys" aside={add} flush>
      <ul className="divide-y">
        {partners.rows.map((partner) => (
          <Partner key={partner.id} partner={partner} propose={propose} />
        ))}
      </ul>
      <Remainder list={partners} empty={searching ? "No partner matches." : "Add a partner to get its API key."} />
    </Panel>
  );
}

import { type ReactNode, useState } from "react";
import { Select } from "@/components/ui/form/fields";
import { PARTIES, PARTY_LABELS, type Party } from "@/lib/features/queue/shared";

const SPANS = { 30: "30 minutes", 120: "2 hours", 480: "8 hours", 1440: "1 day", 4320: "3 days" };
const PARTY_OPTIONS = Object.entries({ "": "nobody", ...PARTY_LABELS });

/** How long to snooze and for whom: the controls, and what they add to the form. */
export function useSnoozeFields(waitingFor?: Party | null): [ReactNode, { minutes: number; waitingFor?: Party }] {
  const [minutes, setMinutes] = useState("120");
  const [party, setParty] = useState<string>(waitingFor ?? "");
  const fields = (
    <div className="grid grid-cols-2 gap-3">
      <Select label="Snooze for" options={Object.entries(SPANS)} value={minutes} onChange={setMinutes} />
      <Select label="Waiting for" options={PARTY_OPTIONS} value={party} onChange={setParty} />
    </div>
  );
  return [fields, { minutes: Number(minutes), waitingFor: PARTIES.find((one) => one === party) }];
}

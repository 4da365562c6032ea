import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { address } from "@/components/ui/address";
import { Button } from "@/components/ui/button";
import { Choice, Select, TextField } from "@/components/ui/form/fields";
import { Link } from "@/components/ui/link";
import { Panel } from "@/components/ui/page";
import { useNow } from "@/components/ui/time";

const FILES: [value: string, label: string][] = [
  ["csv", "Journals, as CSV"],
  ["xero", "Journals, for Xero"],
  ["quickbooks", "Journals, for QuickBooks"],
  ["movements", "Money movements"],
];

export function ExportPanel({ currencies, at }: { currencies: string[]; at: string | undefined }): ReactNode {
  const today = new Date(useNow()).toISOString().slice(0, 10);
  const [to, setTo] = useState(at ?? today);
  const [from, setFrom] = useState(`${to.slice(0, 7)}-01`);
  const [format, setFormat] = useState("csv");
  const [chosen, setCurrency] = useState("");
  const [daily, setDaily] = useState(false);
  const isMapped = format === "xero" || format === "quickbooks";
  const currency = chosen || (isMapped ? currencies[0] : undefined);
  const file =
    format === "movements"
      ? address("/export/movements", { from, to, currency })
      : address("/export/journals", { from, to, currency, format, daily: daily ? "true" : undefined });
  const aside = (
    <Link href="/finance/ledger/accounts" className="text-accent hover:underline">
      Mapped accounts
    </Link>
  );
  return (
    <Panel title="Export" aside={aside}>
      <form
        className="grid gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          window.location.assign(file);
        }}
      >
        <Select label="File" value={format} options={FILES} onChange={setFormat} />
        <div className="grid grid-cols-2 gap-3">
          <TextField
            label="From"
            type="date"
            required
            max={to}
            value={from}
            onChange={({ target }) => setFrom(target.value)}
          />
          <TextField
            label="To"
            type="date"
            required
            max="9999-12-31"
            value={to}
            onChange={({ target }) => setTo(target.value)}
          />
        </div>
        <Select
          label="Currency"
          value={currency}
          none={isMapped ? undefined : "Every currency"}
          options={currencies.map((one) => [one, one])}
          onChange={setCurrency}
        />
        {format !== "movements" && (
          <Choice checked={daily} onChange={({ target }) => setDaily(target.checked)}>
            One journal a day{format === "xero" && ". Xero takes 300 lines a file."}
          </Choice>
        )}
        <Button type="submit" className="justify-self-start">
          <Download />
          Download
        </Button>
      </form>
    </Panel>
  );
}

"use client";

import { type ReactNode, useState } from "react";
import { mapAccount } from "@/app/(desk)/finance/ledger/actions";
import { FinanceTop } from "@/components/finance/finance-top";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { Form } from "@/components/ui/form/use-form";
import { plural } from "@/components/ui/format";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Breadcrumb } from "@/components/ui/page";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { MappedAccount } from "@/lib/features/finance/ledger/account-map";
import { accountLabel, byAccount } from "./wording";

type Row = MappedAccount & { id: string };
type Field = "code" | "taxRate" | "name";

function valueColumn(heading: string, field: Field, phone?: number): Column<Row> {
  return { heading, phone, cell: (row) => <span className={row.isDefault ? "text-faint" : ""}>{row[field]}</span> };
}

function MappingDialog({
  mapping,
  label,
  onClose,
}: {
  mapping: MappedAccount;
  label: string;
  onClose(): void;
}): ReactNode {
  const { account, code, taxRate, name } = mapping;
  return (
    <FormDialog
      title={`Map ${label}`}
      draft={`map ${account}`}
      action={mapAccount}
      fields={[] as Field[]}
      input={({ values }: Form<Field>) => ({ account, code, taxRate, name, ...values })}
      submit="Save"
      onClose={onClose}
    >
      {({ bind }) => (
        <>
          <TextField
            label="Xero code"
            hint="The code alone, such as 200."
            required
            maxLength={10}
            {...bind("code", code)}
          />
          <TextField
            label="Xero tax rate"
            hint="Its full name in your tax settings."
            required
            {...bind("taxRate", taxRate)}
          />
          <TextField
            label="QuickBooks account"
            hint="Its name, as Parent:Child for a sub-account."
            required
            maxLength={200}
            {...bind("name", name)}
          />
        </>
      )}
    </FormDialog>
  );
}

export function AccountsScreen({ snapshot }: ScreenProps<"accountMap">): ReactNode {
  const { accounts, partners, mayEdit } = useLive(snapshot);
  const hydrated = useHydrated();
  const [editing, setEditing] = useState<MappedAccount | null>(null);
  const unmapped = accounts.filter(({ isDefault }) => isDefault).length;
  const labelOf = ({ account }: MappedAccount): string => accountLabel(account, partners);
  const edit: Column<Row> = {
    heading: "Change",
    width: "w-24",
    right: true,
    phone: 2,
    cell: (row) => (
      <Button disabled={!hydrated} aria-label={`Map ${labelOf(row)}`} onClick={() => setEditing(row)}>
        Map
      </Button>
    ),
  };
  return (
    <>
      <FinanceTop>
        Files for Xero and QuickBooks use these accounts.{" "}
        {unmapped > 0 &&
          `${plural(unmapped, "account")} still ${unmapped === 1 ? "has" : "have"} a placeholder, in grey.`}
      </FinanceTop>
      <Breadcrumb parent="Ledger" href="/finance/ledger">
        Mapped accounts
      </Breadcrumb>
      <div className="card overflow-hidden">
        <Table
          // A saved change shows at once, though its button still has the focus.
          key={JSON.stringify(accounts)}
          label="Mapped accounts"
          columns={[
            { heading: "Account", phone: 1, cell: (row) => <span className="font-medium">{labelOf(row)}</span> },
            valueColumn("Xero code", "code", 3),
            valueColumn("Xero tax rate", "taxRate"),
            valueColumn("QuickBooks account", "name", 4),
            ...(mayEdit ? [edit] : []),
          ]}
          rows={accounts.toSorted(byAccount).map((one) => ({ ...one, id: one.account }))}
        />
      </div>
      {editing && <MappingDialog mapping={editing} label={labelOf(editing)} onClose={() => setEditing(null)} />}
    </>
  );
}

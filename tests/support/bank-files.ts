interface Entry {
  amount: string;
  day?: string;
  text?: string;
  status?: string;
  more?: string;
  parts?: string;
}

const money = (amount: string) =>
  `<Amt Ccy="EUR">${amount.replace("-", "")}</Amt><CdtDbtInd>${amount[0] === "-" ? "DBIT" : "CRDT"}</CdtDbtInd>`;

function entry({ amount, day = "2027-01-05", text = "", status = "BOOK", more = "", parts }: Entry) {
  const details = parts ?? `<TxDtls><RmtInf><Ustrd>${text}</Ustrd></RmtInf></TxDtls>`;
  return `\n<Ntry>${money(amount)}${more}<Sts>${status}</Sts><BookgDt><Dt>${day}</Dt></BookgDt><NtryDtls>${details}</NtryDtls></Ntry>`;
}

export function camtStatement(opening: string, closing: string, entries: Entry[], account = "DE00 1234") {
  const day = entries.at(-1)?.day ?? "2027-01-05";
  const balance = (code: string, amount: string) =>
    `<Bal><Tp><CdOrPrtry><Cd>${code}</Cd></CdOrPrtry></Tp>${money(amount)}<Dt><Dt>${day}</Dt></Dt></Bal>`;
  const balances = balance("OPBD", opening) + balance("CLBD", closing);
  return `\n<Stmt><Id>7</Id><Acct><Id><IBAN>${account}</IBAN></Id></Acct>${balances}${entries.map(entry).join("")}</Stmt>`;
}

export function camt(...statements: string[]) {
  const space = "urn:iso:std:iso:20022:tech:xsd:camt.053.001.02";
  return `<?xml version="1.0"?><Document xmlns="${space}"><BkToCstmrStmt>${statements.join("")}</BkToCstmrStmt></Document>`;
}

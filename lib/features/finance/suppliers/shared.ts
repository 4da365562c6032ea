export const FIGURE_LABELS = {
  owed: "Owed",
  billed: "Billed",
  queried: "Queried",
  paid: "Paid",
  unbilled: "Not yet billed",
} as const;

export type SupplierFigure = keyof typeof FIGURE_LABELS;

export const SUPPLIERS_PATH = "/finance/suppliers";
export const QUERIES_PATH = "/finance/suppliers/queries";

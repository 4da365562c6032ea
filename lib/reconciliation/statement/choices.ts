// Apart from mapping.ts, so that `onceover --help` loads no zod.

export const FIELDS = [
  "reference",
  "supplierReference",
  "amount",
  "credit",
  "currency",
  "status",
  "type",
  "booked",
  "checkIn",
  "checkOut",
] as const;

export const DECIMAL_MARKS = ["point", "comma"] as const;
export const DATE_ORDERS = ["day-first", "month-first"] as const;

import Papa from "papaparse";

export function csvOf(headings: string, rows: Record<string, string | number | null | undefined>[]): string {
  const fields = headings.split(",");
  return `${Papa.unparse([fields, ...rows.map((row) => fields.map((field) => row[field] ?? ""))])}\r\n`;
}

export function timeOf(at: number): string {
  return new Date(at).toISOString().slice(0, 19).replace("T", " ");
}

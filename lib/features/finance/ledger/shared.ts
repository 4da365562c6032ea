export const EXPORT_FORMATS = ["csv", "xero", "quickbooks"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

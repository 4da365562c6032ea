import type { Metadata } from "next";
import { cookies, headers } from "next/headers";
import type { ReactNode } from "react";
import "./globals.css";

export const metadata: Metadata = {
  title: { template: "%s · Onceover", default: "Onceover" },
  robots: { index: false },
};

/** Otherwise zod tries `eval` as it loads, which the content security policy refuses and reports. */
const NO_EVAL = "globalThis.__zod_globalConfig = { jitless: true }";

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const theme = (await cookies()).get("theme")?.value;
  const nonce = (await headers()).get("x-nonce") ?? undefined;
  return (
    <html lang="en-GB" data-theme={theme}>
      <head>
        <script nonce={nonce}>{NO_EVAL}</script>
      </head>
      <body>{children}</body>
    </html>
  );
}

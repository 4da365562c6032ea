import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  agentRules: false,
  images: { unoptimized: true },
  // `tsc` checks the whole project in CI, and a first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  headers: async () => [
    {
      source: "/:path*",
      headers: [
        { key: "X-Frame-Options", value: "DENY" },
        { key: "X-Content-Type-Options", value: "nosniff" },
        // An address can hold a guest's name as a search.
        { key: "Referrer-Policy", value: "same-origin" },
      ],
    },
  ],
};

export default config;

import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  agentRules: false,
  images: { unoptimized: true },
  // `tsc` checks the whole project in CI, and a first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
};

export default config;

"use client";

import type { ReactNode } from "react";
import { FailedPage } from "@/components/shell/problem-page";

export default function ErrorPage({ retry }: { retry: () => void }): ReactNode {
  return <FailedPage message="Something went wrong while drawing it." retry={retry} />;
}

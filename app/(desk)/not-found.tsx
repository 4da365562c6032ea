import type { ReactNode } from "react";
import { ProblemPage } from "@/components/shell/problem-page";

export default function NotFound(): ReactNode {
  return <ProblemPage problem="not_found" message="The link may be cut short, or belong to another installation." />;
}

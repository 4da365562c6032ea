import type { ReactNode } from "react";

/** Only the sandbox has samples. `name` is the export's. */
export function SampleLink({ name }: { name: string }): ReactNode {
  return (
    <a href={`/export/${name}`} download className="link">
      Download a sample to try
    </a>
  );
}

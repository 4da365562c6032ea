"use client";

import NextLink, { useLinkStatus } from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { createPortal } from "react-dom";

/** Appears only if the wait outlasts a blink, and leaves the current page readable meanwhile. */
export function ProgressBar(): ReactNode {
  return createPortal(
    <div
      role="progressbar"
      aria-label="Loading"
      className="fixed inset-x-0 top-0 z-50 h-0.5 origin-left animate-progress bg-accent"
    />,
    document.body,
  );
}

function Pending(): ReactNode {
  return useLinkStatus().pending && <ProgressBar />;
}

/** Never prefetches: every page is live, and a list would ask for fifty of them. */
export function Link({ children, ...rest }: ComponentProps<typeof NextLink>): ReactNode {
  return (
    <NextLink prefetch={false} {...rest}>
      {children}
      <Pending />
    </NextLink>
  );
}

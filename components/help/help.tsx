import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useLookUp } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import type { Term } from "@/lib/features/help/glossary";
import { helpFor } from "./pages";

const KEYBOARD: Term[] = [
  { word: "Ctrl+K or ⌘K", meaning: "Search everything, or go to a page." },
  { word: "/", meaning: "Search this list." },
  { word: "j, k, Enter", meaning: "Move down and up a list, and open the row." },
  { word: "x, a, Esc", meaning: "In the queue, select the row, the page or nothing." },
  { word: "c, s, r", meaning: "Claim, snooze or check what is selected." },
  { word: "n", meaning: "On an order's page, open the next case." },
  { word: "g, then a letter", meaning: "Go to a page. Search shows each letter." },
];

function Terms({ title, terms, className = "" }: { title: string; terms: Term[]; className?: string }): ReactNode {
  return (
    <section className={`grid gap-2 border-t pt-4 ${className}`}>
      <h3 className="font-semibold">{title}</h3>
      <dl className="grid gap-2">
        {terms.map(({ word, meaning }) => (
          <div key={word} className="grid gap-x-3 sm:grid-cols-[8rem_minmax(0,1fr)]">
            <dt className="font-medium">{word}</dt>
            <dd className="text-soft">{meaning}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export default function Help(): ReactNode {
  const page = helpFor(usePathname());
  const { data: topics = [], isError } = useLookUp("glossary", {});
  const all = topics.flatMap(({ terms }) => terms);
  const own = page?.words.flatMap((word) => all.filter((term) => term.word === word)) ?? [];
  return (
    <div className="grid gap-4">
      {page && (
        <section className="grid gap-2">
          <h3 className="font-semibold">{page.title}</h3>
          <p>{page.purpose}</p>
          <ul className="grid list-disc gap-1 pl-4 text-soft">
            {page.tips.map((tip) => (
              <li key={tip}>{tip}</li>
            ))}
          </ul>
        </section>
      )}
      {isError && <Notice tone="caution">The glossary could not be read. Close this and try again.</Notice>}
      {own.length > 0 && <Terms title="Words on this page" terms={own} />}
      <Terms title="Keyboard" terms={KEYBOARD} className="max-md:hidden" />
      {topics.map(({ title, terms }) => (
        <Terms key={title} title={`Glossary: ${title.toLowerCase()}`} terms={terms} />
      ))}
    </div>
  );
}

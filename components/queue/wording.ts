import { formatCount, plural } from "@/components/ui/format";

export function queueHeadline({ person, check }: { person: number; check: number }): string {
  const people =
    person === 0 ? "Nothing needs a person." : `${plural(person, "case")} ${person === 1 ? "needs" : "need"} a person.`;
  if (check === 0) return people;
  return `${people} ${formatCount(check)} ${check === 1 ? "is" : "are"} being checked automatically.`;
}

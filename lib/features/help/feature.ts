import type { Feature } from "../feature";
import { glossary } from "./glossary";

/** The words that the dashboard's help explains. */
export const helpFeature = { views: { glossary } } satisfies Feature;

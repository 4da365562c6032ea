import type { TourStep } from "@/lib/features/sandbox/tour";

export const TOUR_WORDS: Readonly<Record<TourStep["id"], { title: string; text: string; task: string }>> = {
  break: {
    title: "Break a provider",
    text: "The supplier books a room, but its answer never arrives. Onceover looks the booking up instead of sending it again.",
    task: "Place an order whose answer is lost.",
  },
  settle: {
    title: "Settle a case",
    text: "The room is booked, but the bank refuses the charge once. That needs a person: open the order, choose Retry and give a reason.",
    task: "Open an order that needs a person, and take the action that its page recommends.",
  },
  scan: {
    title: "Scan another shop",
    text: "Another checkout has used the same providers for four weeks. A scan reads their lists, and finds its double charges and bookings.",
    task: "Scan the sample shop, and wait for its report.",
  },
  close: {
    title: "Close a month",
    text: "The sample orders include a finished month. Import the sample bank statement, explain the payouts' findings, and lock the month.",
    task: "Under Bank, download the sample and import it. Under Payouts, explain each finding. Then close the month.",
  },
};

import { z } from "zod";
import { rejection } from "./wire";

const name = z.string().min(1).max(50);
const holder = z.object({ name, surname: name });
const remark = z.string().max(2000).optional();
const paxes = z.array(
  z
    .object({
      roomId: z.int().min(1),
      type: z.enum(["AD", "CH"]),
      name: name.optional(),
      surname: z.string().max(50).optional(),
      age: z.int().min(0).max(99).optional(),
    })
    .refine((pax) => pax.type === "AD" || pax.age !== undefined, "a child needs an age"),
);
const room = z.strictObject({ rateKey: z.string(), paxes: paxes.optional() });
const position = z.coerce.number().int().min(1);

export const REQUESTS = {
  checkRate: z.strictObject({ rooms: z.tuple([room]) }),
  book: z.strictObject({
    holder,
    clientReference: z.string().min(1).max(20).toUpperCase(),
    rooms: z.tuple([room], room),
    remark,
    tolerance: z.coerce.number().min(0).default(2),
  }),
  list: z
    .strictObject({
      start: z.iso.date(),
      end: z.iso.date(),
      from: position,
      to: position,
      filterType: z.enum(["CHECKIN", "CREATION"]).default("CREATION"),
      status: z.enum(["ALL", "CONFIRMED", "CANCELLED"]).default("ALL"),
      clientReference: z.string().toUpperCase().optional(),
    })
    .refine(({ start, end }) => start < end, "start must come before end"),
  confirmations: z.strictObject({
    from: position,
    to: position,
    references: z.string().transform((list) => list.split(",")),
  }),
  cancel: z.strictObject({ cancellationFlag: z.enum(["SIMULATION", "CANCELLATION"]).default("CANCELLATION") }),
  change: z.strictObject({
    mode: z.enum(["SIMULATION", "UPDATE"]),
    booking: z.object({
      holder,
      remark,
      hotel: z.object({
        checkIn: z.iso.date(),
        checkOut: z.iso.date(),
        rooms: z.array(z.object({ paxes, status: z.string().optional() })),
      }),
    }),
  }),
};

export type BookRequest = z.infer<typeof REQUESTS.book>;
export type PlacedPax = z.infer<typeof paxes>[number];
export type ListRequest = z.infer<typeof REQUESTS.list>;
export type ChangedBooking = z.infer<typeof REQUESTS.change>["booking"];

export function validated<T>(input: unknown, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw rejection(400, "INVALID_DATA", z.prettifyError(parsed.error));
  return parsed.data;
}

export function validatedBody<T>(body: string, schema: z.ZodType<T>): T {
  try {
    return validated(JSON.parse(body), schema);
  } catch (error) {
    throw error instanceof SyntaxError ? rejection(400, "INVALID_REQUEST", "The body is not JSON") : error;
  }
}

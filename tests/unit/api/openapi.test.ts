import { expect, test } from "vitest";
import { z } from "zod";
import { parseDocument, routesOf, type Schema, schemaOf } from "../../../components/reference/document";
import { ROUTES } from "../../../lib/api/app";
import { openApiDocument } from "../../../lib/api/openapi";

const text = JSON.stringify(openApiDocument(ROUTES));
const document = JSON.parse(text);
const { schemas } = document.components;
const to = (name: string) => ({ $ref: `#/components/schemas/${name}` });

test("every body is a named schema, and every name is defined and used", () => {
  const bodies = routesOf(document).flatMap(({ requestBody, responses }) =>
    [requestBody, ...Object.values(responses)].flatMap((part) => schemaOf(part) ?? []),
  );
  expect(bodies.filter((body) => !("$ref" in body))).toEqual([]);
  const used = new Set(text.match(/(?<=#\/components\/schemas\/)\w+/g));
  expect([...used].sort()).toEqual(Object.keys(schemas).sort());
  const { requestBody, responses } = document.paths["/v1/hotels/bookings"].post;
  expect([requestBody, responses[201], responses[202], responses[422]].map(schemaOf)).toEqual(
    ["CheckoutRequest", "Booking", "Booking", "Problem"].map(to),
  );
});

test("money is defined once, and each use keeps its own description and whether it may be null", () => {
  const orNull = { anyOf: [to("Money"), { type: "null" }], description: expect.any(String) };
  expect(schemas.Booking.properties).toMatchObject({ price: to("Money"), cost: orNull });
  expect(schemas.CheckoutRequest.properties.maxCost).toEqual(orNull);
  expect(schemas.Money).toMatchObject({ type: "object", required: ["amount", "currency"] });
  expect(schemas.Money).not.toHaveProperty("description");
  expect(text.match(/"required":\["amount","currency"\]/g)).toHaveLength(
    ["Money", "PositiveMoney", "SignedMoney"].length,
  );
});

/** Each field at any depth, with its description. */
function fieldsOf(schema: Schema = {}, path = ""): string[] {
  const parts = [schema.items ?? [], schema.anyOf ?? []].flat().flatMap((part) => fieldsOf(part, path));
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    `${path}.${name}: ${field.description}`,
    ...fieldsOf(field, `${path}.${name}`),
  ]);
  return [...parts, ...own];
}

test.each(ROUTES)("the reference page is given every field of $name", ({ name, body, success }) => {
  const shown = routesOf(parseDocument(text)).find(({ operationId }) => operationId === name);
  const declared = (schema?: z.ZodType) => fieldsOf(schema && (z.toJSONSchema(schema, { io: "input" }) as Schema));
  expect(fieldsOf(schemaOf(shown?.requestBody))).toEqual(declared(body));
  expect(fieldsOf(schemaOf(shown?.responses[success.status]))).toEqual(declared(success.schema));
});

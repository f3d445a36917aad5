/**
 * Builds the plugin's `Config` for DSH from the Rust schema. It accepts any value, because Rust
 * checks the values and only warns about a bad one.
 */
import { readFileSync } from 'node:fs'
import z from '@deepseek-ai/schemastery'

/** @typedef {{ description?: string, role?: string, properties: Record<string, Schema> }} Schema */

/**
 * The schema is read from a file, so that the plugin loads even where the addon does not.
 * @type {Schema}
 */
export const schema = JSON.parse(
  readFileSync(new URL('../native/settings.json', import.meta.url), 'utf8'),
)

/**
 * @param {Schema} parent
 * @param {(field: Schema) => Dsh.Schema} convert
 */
const objectOf = (parent, convert) =>
  z.object(
    Object.fromEntries(
      Object.entries(parent.properties).map(([key, field]) => [
        key,
        convert(field).description(field.description),
      ]),
    ),
  )

/**
 * DSH does not send a value with the role `secret` to the browser.
 * @param {Schema} field
 */
const anyValue = ({ role }) => (role === 'secret' ? z.any().role(role) : z.any())

export const Config = objectOf(schema, (section) =>
  z.union([objectOf(section, anyValue), z.any()]).volatile(),
).loose()

/**
 * Returns the settings as plain values. DSH passes each section that can change as a reference.
 * @param {Dsh.Config} config
 */
export function currentSettings(config) {
  return Object.fromEntries(
    Object.entries(config ?? {}).map(([key, value]) => [
      key,
      typeof value?.get === 'function' ? value.get() : value,
    ]),
  )
}

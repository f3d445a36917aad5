/** The texts in `locale/`, for the card and the command. */
import { readFileSync } from 'node:fs'

/**
 * @param {unknown} language Such as `zh` or `zh_CN.UTF-8`. Any other gives English.
 * @returns {Card.Words}
 */
export const wordsIn = (language) =>
  JSON.parse(
    readFileSync(
      new URL(`../locale/${/^zh/i.test(String(language)) ? 'zh' : 'en'}.json`, import.meta.url),
      'utf8',
    ),
  )

export const terminalWords = () =>
  wordsIn(process.env.LC_ALL || process.env.LANG || Intl.DateTimeFormat().resolvedOptions().locale)

/**
 * @param {string} text With marks such as `{host}`.
 * @param {Record<string, unknown>} values
 */
export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]))

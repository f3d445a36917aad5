/** The texts in `locale/`, for the card and `doctor`. */
import { readFileSync } from 'node:fs'

/**
 * @param {unknown} language Such as `zh` or `zh_CN.UTF-8`. Any other gives English.
 * @returns {Card.Words}
 */
export const wordsIn = (language) => JSON.parse(readFileSync(new URL(`../locale/${/^zh/i.test(String(language)) ? 'zh' : 'en'}.json`, import.meta.url), 'utf8'))

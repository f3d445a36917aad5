/** The routes that the card and the rows call. `connection` puts them behind DSH's login. */
import { readFile } from 'node:fs/promises'
import { wordsIn } from '../words.js'
import { claim } from './errors.js'
import { stockProviders } from './stock-providers.js'
import { schema } from './settings.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine | Error} engine Without the addon, the card can still go
 *   back to DSH's providers.
 * @param {import('./summaries.js').Summaries} summaries
 */
export function mountCard(ctx, engine, summaries) {
  /**
   * @param {string} name
   * @param {(input: any, signal: AbortSignal) => Promise<unknown>} answer
   */
  function route(name, answer) {
    const fetch = (/** @type {Request} */ request) =>
      request
        .json()
        .then(async (input) => Response.json(await answer(input, request.signal)))
        .catch(({ message }) => Response.json({ error: message }, { status: 400 }))
    const path = `/api/uplink/${name}`
    claim(`The route ${path}`, () =>
      ctx.connection.fetch.register({ path, methods: ['POST'], requestBody: 'buffered', fetch }),
    )
  }

  route('describe', async ({ language }) => ({
    schema,
    words: wordsIn(language),
    stock: await stockProviders(ctx),
    style: await readFile(new URL('../client/card.css', import.meta.url), 'utf8'),
  }))
  route('words', async ({ language }) => ({ words: wordsIn(language) }))
  route('summaries', async ({ callId }) => summaries.of(callId))
  for (const name of /** @type {const} */ (['check', 'preview', 'validate'])) {
    route(name, async (input, signal) => {
      if (engine instanceof Error) throw engine
      return engine.run((call) => /** @type {Promise<object>} */ (call[name](input)), signal)
    })
  }
}

/** Keeps DSH's tool list in step with what the engine offers. */
import { isApproved } from './approval.js'
import { tryRegister, throwWebError, warn } from './errors.js'
import { lookUpFile } from './files.js'
import { storeImage } from './images.js'
import { rootSessionId } from './session.js'

const output = {
  schema: {
    type: 'object',
    properties: {
      text: { type: 'string' },
      summary: { type: 'object' },
      attachment: { type: 'object' },
    },
    required: ['text'],
  },
  render: (
    /** @type {unknown} */ _,
    /** @type {{ text: string, attachment?: object }} */ { text, attachment },
  ) =>
    attachment
      ? [
          { type: 'text', text },
          { type: 'image', attachment },
        ]
      : [{ type: 'text', text }],
  presentationMeta: (/** @type {unknown} */ _, /** @type {{ summary: object }} */ { summary }) =>
    summary,
}

/**
 * Runs one of our tools, and carries out what it asks of the host on the way.
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 * @param {{ name: string, input: unknown }} called
 * @param {Dsh.Execution} execution
 */
async function runTool(ctx, engine, { name, input }, execution) {
  const session = rootSessionId(ctx, execution.agent)
  const run = (/** @type {boolean | undefined} */ answer) =>
    engine.run((call) => call.tool(name, input, answer, session), execution.signal)
  let reply = await run(undefined)
  while ('reason' in reply) reply = await run(await isApproved(ctx, reply, execution))
  if ('paths' in reply) {
    const lookup = await lookUpFile(ctx, reply, execution)
    reply = await engine.run((call) => call.readDocument(input, lookup), execution.signal)
  }
  const { image, ...result } = reply
  return image ? { ...result, attachment: await storeImage(ctx, image, execution) } : result
}

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine} engine
 * @param {import('./summaries.js').SummaryStore} summaries
 */
export function mountTools(ctx, engine, summaries) {
  /** @type {Map<string, (() => void) | void>} */
  const registered = new Map()
  let latest = 0

  /** @param {ReturnType<typeof engine.tools>} offered */
  function sync(offered) {
    for (const [name, dispose] of registered) {
      if (offered.some((tool) => tool.name === name)) continue
      dispose?.()
      registered.delete(name)
    }
    // Registering a tool again would fail its pending calls.
    for (const tool of offered.filter(({ name }) => !registered.has(name))) {
      const execute = (/** @type {unknown} */ input, /** @type {Dsh.Execution} */ execution) =>
        runTool(ctx, engine, { name: tool.name, input }, execution).catch((error) =>
          throwWebError(summaries.takeFailure(error)),
        )
      registered.set(
        tool.name,
        tryRegister(`The tool ${tool.name}`, () =>
          ctx.tools.register({ ...tool, output, execute, isConcurrencySafe: () => true }),
        ),
      )
    }
  }

  function refresh() {
    const mine = ++latest
    const apply = (/** @type {Record<string, string>} */ credentials) =>
      mine === latest && sync(engine.tools(credentials))
    return engine
      .credentials()
      .then(apply)
      .catch((error) => warn(`The tool list was not updated: ${error.message}`))
  }

  ctx.effect(() => {
    engine.onConfigured.add(refresh)
    return () => {
      latest++
      engine.onConfigured.delete(refresh)
    }
  })
  ctx.on('credentials/reference-updated', refresh)
  sync(engine.tools())
  ctx.inject(['credentials'], async () => void (await refresh()))
}

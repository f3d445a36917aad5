/**
 * Runs inside DSH: a scripted model, and a private socket over which a test runs functions there.
 */
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { LlmAdapter } from '@deepseek-ai/dsh-llm'

export const inject = ['llm']

const textOf = (message, type = 'text') =>
  message.content.flatMap((block) => (block.type === type ? [block.text] : [])).join('')

const imagesOf = (message) =>
  message.content
    .map(({ type, attachment }) =>
      type === 'image'
        ? `[saw ${attachment.mediaType} ${attachment.width} by ${attachment.height}]`
        : '',
    )
    .join('')

/** DSH tells the model where it has saved an attached file. That path takes the place of `ATTACHED`. */
function withAttachedPath(text) {
  const [handle, path] = /\[File .* saved at "(.*?)"\..*\]/.exec(text) ?? []
  return handle && text.includes('ATTACHED')
    ? text.replace(handle, '').trim().replace('ATTACHED', path)
    : text
}

/**
 * The tests' own, between their calls. The model awaits its `beforeReply({ sessionId, purpose })`,
 * and says its `reply`. With `showsApprovals` or `showsQuestions`, the Web UI shows those dialogs.
 */
const state = {}

/** Turns `call NAME {json}` into that tool call, and then repeats the tool's result. */
class Script extends LlmAdapter {
  async listModels(provider) {
    return [
      { provider, id: 's1', name: 'Script' },
      { provider, id: 'seeing', name: 'Script with vision', inputModalities: ['text', 'image'] },
    ]
  }

  async resolveModel(provider, id) {
    return (await this.listModels(provider)).find((model) => model.id === id)
  }

  async *stream({ messages, purpose, sessionId }) {
    await state.beforeReply?.({ sessionId, purpose })
    const last = messages.findLast(
      (message) => message.role === 'tool' || message.source?.kind === 'user',
    )
    const call =
      !purpose && last?.role === 'user' && /^call (\S+) (.*)$/s.exec(withAttachedPath(textOf(last)))
    const text =
      purpose || !last
        ? 'Scripted'
        : last.role === 'tool'
          ? textOf(last) + imagesOf(last)
          : (state.reply ?? `Scripted reply to: ${textOf(last)}`)
    const block = call
      ? { type: 'tool-call', id: randomUUID(), name: call[1], arguments: call[2] }
      : { type: 'text', text }
    yield { type: 'block-start', index: 0, blockType: block.type }
    yield { type: 'block-end', index: 0, block }
    yield { type: 'finish', reason: { kind: call ? 'tool-calls' : 'stop' } }
  }
}

function helpers(ctx) {
  const logs = new Map()
  const logOf = (id) => logs.get(id) ?? logs.set(id, []).get(id)
  ctx.on('session/event', (session, event) => void logOf(session.id).push(event))
  /** For each session, the text that has streamed since its turn began. */
  const streamed = new Map()
  ctx.on('session/event', ({ id }, { type }) => void (type === 'turn/start' && streamed.delete(id)))
  ctx.on('agent/assistant-stream', ({ agent: { session }, frame: { chunk } }) => {
    if (chunk?.type === 'text-delta')
      streamed.set(session.id, (streamed.get(session.id) ?? '') + chunk.text)
  })
  /** Each dialog takes the next answer, or stays open until it is withdrawn. */
  const dialogs = []
  const answers = []
  for (const event of ['approval/request', 'user-questions/request']) {
    const show = ({ signal: withdrawn, toolName, displayReason, questions }) => {
      const shown = { toolName, displayReason, questions }
      dialogs.push(shown)
      return answers.length > 0
        ? answers.shift()
        : new Promise((_resolve, reject) =>
            withdrawn.addEventListener('abort', () =>
              reject(withdrawn.reason, (shown.wasWithdrawn = true)),
            ),
          )
    }
    const isLeftToUi = () =>
      event === 'approval/request' ? state.showsApprovals : state.showsQuestions
    ctx.on(event, async (request, next) => (isLeftToUi() ? next() : show(request)), {
      prepend: true,
    })
  }
  const signal = new AbortController().signal
  const sessions = () => ctx.get('sessionController')
  const helper = {
    signal,
    state,
    dialogs,
    answers,
    log: logOf,
    streamed: (id) => streamed.get(id) ?? '',
    import: (name) => import(name),
    agent: (id) => ctx.get('agents').get(id),
    async create(cwd, model) {
      const { sessionId } = await sessions().create({ cwd, agentPreset: 'standard' })
      await helper.select(sessionId, model)
      return sessionId
    },
    select: (sessionId, model = 's1') =>
      sessions().selectModel({
        sessionId,
        provider: ['s1', 'seeing'].includes(model) ? 'script' : 'jiuwen',
        model,
      }),
    /** Resolves to the place in the log from which to read the turn. */
    async send(sessionId, content, mode = 'queue') {
      const from = logOf(sessionId).length
      await sessions().prompt(
        {
          requestId: randomUUID(),
          sessionId,
          mode,
          content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
        },
        signal,
      )
      return from
    },
    async turn(sessionId, from) {
      const endOf = () =>
        logOf(sessionId).findIndex((event, index) => index >= from && event.type === 'turn/end')
      while (endOf() < 0) await new Promise((resolve) => setTimeout(resolve, 20))
      const events = logOf(sessionId).slice(from, endOf() + 1)
      const replies = events
        .filter(({ type }) => type === 'assistant/message')
        .map(({ data }) => data)
      // The marks around our notices are invisible on the screen too.
      const all = (type) =>
        replies
          .map(({ message }) => textOf(message, type))
          .join('')
          .replace(/\u2063\u2064.|\u2064\u2063/g, '')
      return {
        text: all('text'),
        reasoning: all('reasoning'),
        usage: replies.at(-1)?.usage,
        end: events.at(-1).data.reason,
        next: endOf() + 1,
      }
    },
  }
  return helper
}

export function apply(ctx) {
  ctx.llm.registerAdapter(['script'], new Script())
  if (!process.env.TEST_DRIVER_SOCKET) return
  const helper = helpers(ctx)
  const server = createServer(async (request, response) => {
    try {
      const { source, args } = await json(request)
      await ctx.get('loader').await()
      const { default: job } = await import(
        `data:text/javascript,${encodeURIComponent(`export default ${source}`)}`
      )
      response.end(JSON.stringify({ value: await job(ctx, helper, ...args) }))
    } catch (error) {
      response.end(JSON.stringify({ error: { message: error.message, code: error.code } }))
    }
  })
  server.listen(process.env.TEST_DRIVER_SOCKET).unref()
  ctx.effect(() => () => server.close())
}

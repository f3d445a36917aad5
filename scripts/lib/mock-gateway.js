/**
 * A stand-in for the JiuwenSwarm gateway. It speaks the frames of a plain turn, keeps a history,
 * and echoes.
 */
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocketServer } from 'ws'
import { permissionMethods } from './mock-permissions.js'

/**
 * @typedef {object} Turn
 * @property {Record<string, any>} params Those of `chat.send`.
 * @property {number} number Counts the turns of this session, from 1.
 * @property {(event: string, payload?: object) => void} emit
 * @property {AbortSignal} signal Fires on `chat.interrupt`.
 * @property {import('ws').WebSocket} socket
 */

/**
 * @typedef {object} Session
 * @property {number} turns
 * @property {AbortController} stop
 * @property {import('ws').WebSocket} socket The last one to name the session, which gets its
 *   events.
 * @property {object[]} history Newest first.
 * @property {boolean} isProcessing
 */

const RECORDED = new Set([
  'chat.final',
  'chat.tool_call',
  'chat.tool_result',
  'chat.ask_user_question',
])

/** @param {Turn} turn */
async function echo({ params, number, emit, signal }) {
  const answer = `This is the mock gateway, on turn ${number} of this session. You said: ${params.content}`
  emit('chat.output_phase')
  emit('chat.reasoning', { content: 'No model is behind this gateway, so it echoes.' })
  for (const content of answer.match(/[^]{1,12}/gu) ?? []) {
    emit('chat.delta', { content })
    await sleep(answer.length < 2000 ? 5 : 0, undefined, { signal })
  }
  emit('chat.usage_metadata', {
    metadata: {
      usage_metadata: { input_tokens: params.content.length, output_tokens: answer.length },
    },
  })
  emit('chat.final', { content: answer, final_mode: 'patch_segment' })
}

/**
 * @param {object} [options]
 * @param {number} [options.port]
 * @param {(turn: Turn) => unknown} [options.onTurn]
 * @param {import('ws').VerifyClientCallbackSync} [options.verifyClient]
 * @param {Record<string, (params: Record<string, any>) => object>} [options.methods] Further
 *   methods, each giving its payload.
 */
export async function startMockGateway({
  port = 0,
  onTurn = echo,
  verifyClient,
  methods = {},
} = {}) {
  const server = new WebSocketServer({ host: '127.0.0.1', port, path: '/ws', verifyClient })
  /** @type {Map<string, Session>} */
  const sessions = new Map()
  /** @type {{ method: string, params: Record<string, any> }[]} */
  const requests = []
  const served = { ...permissionMethods(), ...methods }

  /**
   * @param {import('ws').WebSocket} socket
   * @param {{ id: string, method: string, params: Record<string, any> }} request
   */
  async function answer(socket, { id, method, params }) {
    requests.push({ method, params })
    const session = sessions.get(params.session_id)
    const respond = (/** @type {object} */ fields) =>
      socket.send(JSON.stringify({ type: 'res', id, ok: true, payload: {}, ...fields }))
    if (session) session.socket = socket
    /** @type {Turn['emit']} */
    const emit = (event, fields) => {
      const current = sessions.get(params.session_id)
      const payload = { session_id: params.session_id, request_id: id, ...fields }
      if (RECORDED.has(event))
        current?.history.unshift({
          ...payload,
          id: `${id}:assistant`,
          role: 'assistant',
          event_type: event,
        })
      ;(current?.socket ?? socket).send(JSON.stringify({ type: 'event', event, payload }))
    }
    switch (method) {
      case 'updater.get_status':
        return respond({ payload: { current_version: 'mock' } })
      case 'models.list':
        return respond({
          payload: { models: [{ model_name: 'echo', context_window_tokens: 32_000 }] },
        })
      case 'session.get_metadata':
        return respond(
          session
            ? { payload: { is_processing: session.isProcessing } }
            : { ok: false, error: 'session not found', code: 'NOT_FOUND' },
        )
      case 'history.get':
        for (const message of session?.history ?? [])
          emit('history.message', { request_id: undefined, message })
        return emit('history.message', { request_id: undefined, status: 'done' })
      case 'chat.interrupt':
        respond({ payload: { accepted: true } })
        session?.stop.abort()
        return emit('chat.interrupt_result', { intent: 'cancel', success: true })
      case 'chat.send': {
        const next = Object.assign(session ?? {}, {
          turns: (session?.turns ?? 0) + 1,
          stop: new AbortController(),
          socket,
          history: session?.history ?? [],
          isProcessing: true,
        })
        const { signal } = next.stop
        sessions.set(params.session_id, next)
        if (!params.answers)
          next.history.unshift({
            id: `${id}:user`,
            role: 'user',
            request_id: id,
            content: params.content,
          })
        respond({ payload: { accepted: true } })
        emit('chat.processing_status', { is_processing: true })
        try {
          await onTurn({ params, number: next.turns, emit, signal, socket })
        } catch (error) {
          if (!signal.aborted) emit('chat.error', { error: String(error) })
        }
        next.isProcessing = false
        return emit('chat.processing_status', { is_processing: false, is_complete: true })
      }
      default:
        return respond(
          Object.hasOwn(served, method)
            ? { payload: served[method](params) }
            : { ok: false, error: `unknown method: ${method}`, code: 'METHOD_NOT_FOUND' },
        )
    }
  }

  server.on('connection', (socket) => {
    const pings = setInterval(() => socket.ping(), 20_000)
    socket.on('close', () => clearInterval(pings)).on('error', () => socket.terminate())
    socket.on('message', (data) =>
      Promise.resolve(String(data))
        .then((text) => answer(socket, JSON.parse(text)))
        .catch(() => socket.close(1007)),
    )
    socket.send(
      JSON.stringify({
        type: 'event',
        event: 'connection.ack',
        payload: { protocol_version: '1.0' },
      }),
    )
  })
  await once(server, 'listening')
  const close = () => {
    for (const socket of server.clients) socket.terminate()
    server.close()
  }
  return {
    url: `ws://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/ws`,
    requests,
    sessions,
    server,
    close,
  }
}

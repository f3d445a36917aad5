/**
 * Reports errors and warnings to DSH. DSH keeps an error's code only if the error has one of DSH's
 * own classes, so our errors are converted. A host may lack either package.
 */

export const dshWeb = await import('@deepseek-ai/dsh-web').catch(() => undefined)
export const dshLlm = await import('@deepseek-ai/dsh-llm').catch(() => undefined)

/**
 * @param {any} error
 * @returns {never}
 */
export function throwWebError(error) {
  throw dshWeb
    ? new dshWeb.WebError(error.message, error.code ?? 'WEB_PROVIDER_ERROR', { cause: error })
    : error
}

/**
 * @param {any} error
 * @returns {never}
 */
export function throwLlmError(error) {
  if (!dshLlm) throw error
  const { message } = error
  const code = error.code ?? 'JIUWEN_ERROR'
  // From DSH 0.2.2 on, the constructor takes only DSH's own codes.
  throw (
    dshLlm.LlmError.fromFailure?.({ message, code }) ??
    new dshLlm.LlmError(message, code, { cause: error })
  )
}

/**
 * Writes a warning to standard error, because DSH's logger does not reach the terminal.
 * @param {string} message
 */
export function warn(message) {
  console.error(`dsh-uplink: ${message}`)
}

/**
 * Registers something whose name another plugin may already hold. A clash gives only a warning, so
 * that the rest of the plugin still loads.
 * @template T
 * @param {string} what
 * @param {() => T} register
 */
export function tryRegister(what, register) {
  try {
    return register()
  } catch (error) {
    return warn(`${what} was not registered: ${/** @type {Error} */ (error).message}`)
  }
}

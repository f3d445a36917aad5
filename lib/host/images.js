/** Hands a tool's image to the model. DSH takes it only as a stored attachment. */
import { throwWebError } from './errors.js'

/**
 * Returns the reference that an image block holds.
 * @param {Dsh.Context} ctx
 * @param {{ data: string, mediaType: string }} image
 * @param {Dsh.Execution} execution
 * @returns {Promise<object>}
 */
export async function storeImage(ctx, { data, mediaType }, execution) {
  if (!(await canSee(ctx, execution))) {
    refuse(
      'The current model has no vision, so it cannot be shown an image. The user can choose a model that has.',
    )
  }
  const attachments = ctx.get('attachments')
  if (!attachments) refuse('This DSH stores no images.')
  try {
    return { ...(await attachments.saveImage({ data: Buffer.from(data, 'base64'), mediaType })) }
  } catch (error) {
    refuse(`DSH refused the image (${/** @type {Error} */ (error).message}).`)
  }
}

/**
 * @param {string} reason
 * @returns {never}
 */
function refuse(reason) {
  const error = new Error(
    `${reason} A page or a PDF can still be read as text, without mode "image".`,
  )
  throwWebError(Object.assign(error, { code: 'WEB_UNSUPPORTED_CONTENT_TYPE' }))
}

/**
 * Like DSH's `read_image`, this takes a model that names no modalities to have no vision.
 * @param {Dsh.Context} ctx
 * @param {Dsh.Execution} execution
 */
async function canSee(ctx, { agent, signal }) {
  const route = agent?.session.requestHeader()?.config ?? agent?.options
  // A call that no model made.
  if (!route?.provider) return true
  const model = await ctx.get('llm').resolveModelInfo(route.provider, route.model, signal)
  return model?.inputModalities?.includes('image') === true
}

/** The card's controls. A setting's control follows from its schema. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.controls.js',
  /** @returns {(services: Card.Services) => Card.Controls} */
  factory:
    () =>
    ({ React }) => {
      const h = React.createElement

      /** @type {Card.Controls['fill']} */
      const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]))

      /**
       * @param {string | undefined} text
       * @param {Card.Values} values
       */
      const canFill = (text, values) =>
        text !== undefined && [...text.matchAll(/\{(\w+)\}/g)].every(([, name]) => name in values)

      /** @type {Card.Controls['formatFinding']} */
      function formatFinding({ key, values: given }, { card, findings, notes, sources }) {
        const isSourceNote = String(given.code).startsWith('source')
        /** @type {Card.Values} */
        const values = isSourceNote ? { ...given, name: sources[String(given.name)] } : given
        const note = notes[String(values.code)]
        if (values.lastUse)
          return fill(card.noteWithCause, {
            note: fill(findings[key], values),
            cause: findings[values.lastUse],
          })
        // A note from an earlier session may have a code or values that the catalogue does not fit.
        // Its stored text is shown then.
        if (key !== 'note' || !canFill(note, values)) return fill(findings[key], values)
        const cause = findings[String(values.cause)]
        const fact = fill(note, values)
        const whole = canFill(cause, values)
          ? fill(card.noteWithCause, { note: fact, cause: fill(cause, values) })
          : fact
        return values.about ? fill(card.noteAbout, { about: values.about, note: whole }) : whole
      }

      /** Shows the words of what failed. They may be in English, so any other language folds them. */
      const detailOf = (
        /** @type {Card.Finding} */ { values },
        /** @type {Card.Catalogue} */ words,
      ) => {
        const detail = values.detail && h('small', null, values.detail)
        return detail && words.language !== 'en'
          ? h('details', null, h('summary', null, words.card.detail), detail)
          : detail
      }

      /** @type {Card.Controls['Findings']} */
      const Findings = ({ findings = [], words }) =>
        h(
          'ul',
          { className: 'uplink-findings' },
          findings.map((finding, index) =>
            h(
              'li',
              { key: index, 'data-level': finding.level },
              finding.values.source && h('b', null, words.sources[finding.values.source], ' '),
              formatFinding(finding, words),
              detailOf(finding, words),
            ),
          ),
        )

      /** @type {Card.Controls['Switch']} */
      const Switch = ({ id, isOn, disabled, onChange }) =>
        h('input', {
          id,
          type: 'checkbox',
          role: 'switch',
          className: 'uplink-switch',
          checked: isOn,
          disabled,
          onChange,
          'aria-describedby': `${id}-hint`,
        })

      /**
       * Formats a value for a text field: a plain list with commas, and anything deeper as JSON.
       * @param {any} value
       * @returns {string}
       */
      function asText(value) {
        if (
          Array.isArray(value) &&
          value.every((item) => typeof item === 'string' && !/[,;，；、]/.test(item))
        )
          return value.join(', ')
        return value && typeof value === 'object' ? JSON.stringify(value) : String(value ?? '')
      }

      /** The schema's descriptions mark code with backticks. @param {string} text */
      const withCode = (text) =>
        text.split('`').map((part, index) => (index % 2 ? h('code', { key: index }, part) : part))

      /** @type {Card.Controls['Field']} */
      function Field({ path, field, form, words }) {
        const key = path.slice(path.indexOf('.') + 1)
        const { card } = words
        const id = `uplink-${path.replaceAll('.', '-')}`
        const isSecret = field.role === 'secret'
        const error = form.errors[path]
        const disabled = !form.snapshot.writable
        const own = form.valueAt(path)
        const isSet = isSecret
          ? form.stored[path] && own !== null
          : asText(own) !== '' && asText(own) !== asText(field.default)
        const onChange = (/** @type {{ target: { value: string } }} */ { target }) =>
          form.edit(path, target.value)
        const common = {
          id,
          disabled,
          onChange,
          'aria-invalid': Boolean(error),
          'aria-describedby': `${id}-hint ${id}-error`,
        }
        const isSwitch = field.type === 'boolean' && field.default !== undefined

        function control() {
          const isHidden = form.misplacedSecrets.includes(path) && !(path in form.draft)
          const value = isHidden ? '' : asText(own)
          // A hand-written file may say `off` or `No`.
          const isOn =
            value === '' ? field.default === true : !/^\s*(false|no|off|0)\s*$/i.test(value)
          if (isSwitch)
            return h(Switch, { id, isOn, disabled, onChange: () => form.edit(path, !isOn) })
          const choices = field.type === 'boolean' ? ['true', 'false'] : field.enum
          if (choices) {
            const listed = new Set([
              ...(field.default === undefined ? [''] : []),
              ...choices,
              value || asText(field.default),
            ])
            return h(
              'select',
              { ...common, value: value || asText(field.default) },
              [...listed].map((choice) =>
                h('option', { key: choice, value: choice }, card[`choice:${choice}`] ?? choice),
              ),
            )
          }
          const kind = isSecret
            ? {
                type: 'password',
                autoComplete: 'new-password',
                placeholder:
                  card[isSet ? 'secretStored' : own === null ? 'secretRemoved' : 'secretUnset'],
              }
            : {
                type: 'text',
                autoComplete: 'off',
                inputMode: field.type === 'integer' ? 'numeric' : undefined,
                placeholder: isHidden ? card.secretMisplaced : asText(field.default),
              }
          return h('input', { ...common, ...kind, value, spellCheck: false })
        }

        const hint =
          isSecret && words.labels[path]
            ? card.secretHint
            : (words.hints?.[path] ?? field.description)
        const reset = () => (form.edit(path, null), document.getElementById(id)?.focus())
        return h(
          'div',
          { className: 'uplink-field' },
          h(
            'div',
            { className: 'uplink-line' },
            h('label', { id: `${id}-label`, htmlFor: id }, words.labels[path] ?? key),
            isSet &&
              h(
                'button',
                {
                  type: 'button',
                  className: 'uplink-reset',
                  disabled,
                  onClick: reset,
                  'aria-describedby': `${id}-label`,
                },
                card[isSecret ? 'remove' : 'reset'],
              ),
            isSwitch && control(),
          ),
          !isSwitch && control(),
          error && h('p', { id: `${id}-error`, role: 'alert', className: 'uplink-error' }, error),
          h('p', { id: `${id}-hint`, className: 'uplink-hint' }, withCode(hint)),
        )
      }

      /** @type {Card.Controls['Field']} */
      function Engines({ path, field, form, words }) {
        const { engines } = form
        const unused = (field.items?.enum ?? []).filter((id) => !engines.includes(id))
        const disabled = !form.snapshot.writable
        // A control loses the focus when its line moves, or when it goes, as the first engine's arrow does.
        const focused = React.useRef(/** @type {string[]} */ ([]))
        React.useLayoutEffect(() => {
          const controls = focused.current.splice(0).map((id) => document.getElementById(id))
          controls.find(Boolean)?.focus()
        })
        /** @type {(order: string[], ...focusOn: string[]) => void} */
        function choose(order, ...focusOn) {
          focused.current = focusOn
          form.edit(path, order.join(', '))
        }
        /** @type {(id: string, place: number) => import('react').ReactNode} */
        function line(id, place) {
          const isOn = engines.includes(id)
          const name = words.sources[id]
          const others = engines.filter((other) => other !== id)
          const [boxId, arrowId] = [`uplink-engine-${id}`, `uplink-engine-${id}-earlier`]
          const earlier = {
            id: arrowId,
            type: /** @type {const} */ ('button'),
            className: 'uplink-reset',
            disabled,
            'aria-label': fill(words.card.earlier, { engine: name }),
            onClick: () =>
              choose(
                [...others.slice(0, place - 1), id, ...others.slice(place - 1)],
                arrowId,
                boxId,
              ),
          }
          const box = h('input', {
            id: boxId,
            type: 'checkbox',
            checked: isOn,
            disabled: disabled || others.length === 0,
            onChange: () => choose(isOn ? others : [...others, id], boxId),
          })
          return h(
            'li',
            { key: id },
            h('label', null, box, name),
            isOn && place > 0 && h('button', earlier, '←'),
          )
        }
        return h(
          'fieldset',
          { className: 'uplink-field', id: 'uplink-search-engines' },
          h('legend', null, words.labels[path]),
          h('ol', { className: 'uplink-engines' }, [...engines, ...unused].map(line)),
          h('p', { className: 'uplink-hint' }, words.hints?.[path] ?? field.description),
        )
      }

      return { Field, Engines, Switch, Findings, fill, formatFinding }
    },
})

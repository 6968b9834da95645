
        pipeline "attend" {
          inputs = { 'f32 q[b, m, d]', 'f32 k[b, n, d]', 'f32 v[b, n, e]' },
          body = function(op, q, k, v)
            return op.attention(q, k, v, { guard = 'nan' })
          end,
        }
    
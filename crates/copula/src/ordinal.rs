//! Numbers as integer sort keys.

/// A value that can be ranked.
pub trait Ordinal: Copy {
    /// An integer that orders and ties as the value does.
    fn key(self) -> i64;

    /// Whether the value has no place in the order.
    fn is_missing(self) -> bool {
        false
    }
}

impl Ordinal for f64 {
    #[inline(always)]
    fn key(self) -> i64 {
        // Negating the magnitude, rather than flipping bits, gives both zeros one key.
        let magnitude = self.abs().to_bits() as i64;
        if self.is_sign_negative() { -magnitude } else { magnitude }
    }

    #[inline(always)]
    fn is_missing(self) -> bool {
        self.is_nan()
    }
}

impl Ordinal for i64 {
    #[inline(always)]
    fn key(self) -> i64 {
        self
    }
}

impl Ordinal for u32 {
    #[inline(always)]
    fn key(self) -> i64 {
        self.into()
    }
}

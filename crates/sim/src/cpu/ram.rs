//! Memory: one segment that grows upward for the program and its heap, and one that grows downward
//! for the stack. Every other address is invalid.

#[derive(Clone, Debug)]
pub struct Ram {
    pub low_start: u32,
    pub low: Vec<u8>,
    pub stack_start: u32,
    pub stack: Vec<u8>,
}

impl Ram {
    #[inline(always)]
    pub fn load(&self, address: u32) -> Option<u32> {
        let word = |segment: &[u8], start| {
            segment.get(address.wrapping_sub(start) as usize..)?.first_chunk().copied()
        };
        let bytes = word(&self.stack, self.stack_start).or_else(|| word(&self.low, self.low_start));
        bytes.map(u32::from_le_bytes)
    }

    /// Says whether there is memory at the address.
    #[inline(always)]
    pub fn store(&mut self, address: u32, word: u32) -> bool {
        let store = |segment: &mut [u8], start| {
            let rest = segment.get_mut(address.wrapping_sub(start) as usize..);
            rest.and_then(<[u8]>::first_chunk_mut)
                .map(|bytes| *bytes = word.to_le_bytes())
                .is_some()
        };
        store(&mut self.stack, self.stack_start) || store(&mut self.low, self.low_start)
    }

    #[inline(always)]
    pub fn bytes_at(&self, address: u32, count: u32) -> Option<&[u8]> {
        let (segment, start) = match address >= self.stack_start {
            true => (&self.stack, self.stack_start),
            false => (&self.low, self.low_start),
        };
        segment.get(address.wrapping_sub(start) as usize..)?.get(..count as usize)
    }

    #[inline(always)]
    pub fn bytes_at_mut(&mut self, address: u32, count: u32) -> Option<&mut [u8]> {
        let (segment, start) = match address >= self.stack_start {
            true => (&mut self.stack, self.stack_start),
            false => (&mut self.low, self.low_start),
        };
        segment.get_mut(address.wrapping_sub(start) as usize..)?.get_mut(..count as usize)
    }

    pub fn grow_low_to(&mut self, end: u32) {
        let length = self.low.len().max((end - self.low_start) as usize);
        self.low.reserve_exact(length - self.low.len());
        self.low.resize(length, 0);
    }

    pub fn grow_stack_by(&mut self, bytes: u32) {
        let (old, added) = (self.stack.len(), bytes as usize);
        self.stack.reserve_exact(added);
        self.stack.resize(old + added, 0);
        self.stack.copy_within(..old, added);
        self.stack[..old.min(added)].fill(0);
        self.stack_start -= bytes;
    }

    pub fn bytes(&self) -> usize {
        self.low.len() + self.stack.len()
    }
}

//! A vector whose copies share what neither has changed, so that a checkpoint of a deep stack is cheap.

use std::rc::Rc;

const CHUNK: usize = 128;

#[derive(Clone, Default)]
pub struct Shared<T>(Vec<Rc<[T; CHUNK]>>);

impl<T: Copy + Default> Shared<T> {
    /// The default, where nothing has been put.
    #[inline]
    pub fn get(&self, position: usize) -> T {
        self.0.get(position / CHUNK).map_or_else(T::default, |chunk| chunk[position % CHUNK])
    }

    #[inline]
    pub fn get_mut(&mut self, position: usize) -> &mut T {
        if position >= self.extent() {
            self.0.resize(position / CHUNK + 1, Rc::new([T::default(); CHUNK]));
        }
        &mut Rc::make_mut(&mut self.0[position / CHUNK])[position % CHUNK]
    }

    /// Nothing has been put at or past this position.
    pub fn extent(&self) -> usize {
        self.0.len() * CHUNK
    }
}

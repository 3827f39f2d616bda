//! A program as it lies in a machine's memory, with the way back from each instruction to its line.
//!
//! ```text
//! 0x1000   a word for each external, then the data
//!          the code
//! ```

use fox_frames::operation::{Constant, Symbol};
use fox_frames::routine::{Note, Program, Routine};

use crate::Machine;

/// Addresses below this are left out, so that a small number is never a good address.
const DATA_START: u32 = 0x1000;
const WORD_BYTES: u32 = 4;
const CODE_ALIGNMENT: u32 = 0x1000;

pub struct Image {
    pub machine: &'static Machine,
    pub program: Program,
    pub code: Vec<u8>,
    /// One for each instruction, in order.
    pub sites: Vec<Site>,
    pub(crate) routine_addresses: Vec<u32>,
    data_addresses: Vec<u32>,
    data_end: u32,
}

/// Where an instruction is, and where it came from.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub address: u32,
    pub routine: u32,
    /// A position in the routine's lines.
    pub line: u32,
    /// Its position among the line's instructions.
    pub position: u8,
}

impl Image {
    /// Places the data. The machine then adds the code.
    pub(crate) fn new(machine: &'static Machine, program: Program) -> Image {
        let mut data_end = DATA_START + WORD_BYTES * program.externals.len() as u32;
        let data_addresses = program.data.iter().map(|datum| {
            let address = data_end.next_multiple_of(datum.alignment);
            data_end = address + WORD_BYTES * (datum.words.len() as u32 + datum.zeros);
            address
        });
        let data_addresses = data_addresses.collect();
        let routine_addresses = vec![0; program.routines.len()];
        let (code, sites) = (Vec::new(), Vec::new());
        Image { machine, program, code, sites, routine_addresses, data_addresses, data_end }
    }

    pub fn data(&self) -> std::ops::Range<u32> {
        DATA_START..self.data_end
    }

    pub fn code_start(&self) -> u32 {
        self.data_end.next_multiple_of(CODE_ALIGNMENT)
    }

    pub fn code_end(&self) -> u32 {
        self.code_start() + self.code.len() as u32
    }

    /// Each word of the data, with its address.
    pub fn data_words(&self) -> impl Iterator<Item = (u32, u32)> {
        self.program.data.iter().zip(&self.data_addresses).flat_map(|(datum, &start)| {
            let addresses = (start..).step_by(WORD_BYTES as usize);
            addresses.zip(datum.words.iter().map(|&(word, _)| self.word(word)))
        })
    }

    pub fn address(&self, symbol: Symbol) -> u32 {
        match symbol {
            Symbol::Procedure(id) => self.routine_addresses[id.0 as usize],
            Symbol::Data(position) => self.data_addresses[position as usize],
            Symbol::External(position) => DATA_START + WORD_BYTES * position,
        }
    }

    pub fn word(&self, constant: Constant) -> u32 {
        match constant {
            Constant::Number(number) => number as u32,
            Constant::Bits(bits) => bits,
            Constant::Address(symbol, offset) => self.address(symbol).wrapping_add_signed(offset),
        }
    }

    /// The position among the externals of the one at `address`.
    pub fn external_at(&self, address: u32) -> Option<usize> {
        let position = (address.checked_sub(DATA_START)? / WORD_BYTES) as usize;
        (position < self.program.externals.len()).then_some(position)
    }

    /// The position in the data of the datum that `address` lies in.
    pub fn datum_at(&self, address: u32) -> Option<usize> {
        let after = self.data_addresses.partition_point(|&start| start <= address);
        after.checked_sub(1).filter(|_| address < self.data_end)
    }

    /// The position of the routine that starts at `address`.
    pub fn routine_at(&self, address: u32) -> Option<usize> {
        self.routine_addresses.binary_search(&address).ok()
    }

    pub fn routine(&self, site: Site) -> &Routine {
        &self.program.routines[site.routine as usize]
    }

    pub fn note(&self, site: Site) -> &Note {
        &self.routine(site).lines[site.line as usize].note
    }
}

//! Messages routed through a torus with failed links, as `kernels/routing/network.cuh` lays it out.
//!
//! | Function | Arguments |
//! |---|---|
//! | `serial`, `oracle` | `endpoints`, `faults`, `dimensions`, `bits`, `max_hops` |
//! | `faults` | `dimensions`, `bits`, `failed_pct` |
//! | `endpoints` | `dimensions`, `bits`, `failed_pct`, `max_hops`, and 1 to sort the messages by their hops |

use rayon::prelude::*;

use super::{Call, Function, Outcome};
use crate::array::Array;
use crate::random::Stream;

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("routing::serial", outcomes::<false>),
    ("routing::oracle", outcomes::<true>),
    ("routing::faults", faults),
    ("routing::endpoints", endpoints),
];

/// The fault of a router that hands every message to its own host. The lower bits are failed ports.
const MISDELIVERS: u16 = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    InProgress,
    Unreachable,
    Reached,
    WrongDestination,
}

#[derive(Debug, PartialEq)]
struct Ending {
    node: u32,
    hops: u8,
    status: Status,
}

/// A node's number holds `bits` for each coordinate. Port 2k leads up dimension k, and port 2k + 1 down.
#[derive(Clone, Copy)]
struct Torus {
    dimensions: u32,
    bits: u32,
}

impl Torus {
    fn from_args(call: &Call, first: usize) -> Outcome<Self> {
        match (call.int(first)?, call.int(first + 1)?) {
            (dimensions @ 1..=7, bits @ 1..=16) if dimensions * bits <= 16 => Ok(Self { dimensions, bits }),
            _ => Err("a torus has 1 to 7 dimensions and 2 to 65,536 nodes".into()),
        }
    }

    fn nodes(self) -> u32 {
        1 << (self.dimensions * self.bits)
    }

    fn side(self) -> u32 {
        1 << self.bits
    }

    fn neighbour(self, node: u32, port: u32) -> u32 {
        let (shift, last) = (port / 2 * self.bits, self.side() - 1);
        let stepped = node + (if port % 2 == 1 { last } else { 1 } << shift);
        node & !(last << shift) | stepped & (last << shift)
    }

    /// The ports that shorten the way, as bits.
    fn closer(self, node: u32, destination: u32) -> u32 {
        (0..self.dimensions).fold(0, |ports, dimension| {
            let shift = dimension * self.bits;
            let ahead = (destination >> shift).wrapping_sub(node >> shift) % self.side();
            let (up, down) = (ahead != 0 && ahead <= self.side() / 2, ahead >= self.side() / 2);
            ports | (u32::from(up) | u32::from(down) << 1) << (2 * dimension)
        })
    }

    fn route(self, faults: &[u16], endpoints: [u16; 2], max_hops: u8) -> Ending {
        let [mut node, destination] = endpoints.map(u32::from);
        let mut way_back = 0;
        for hops in 1..=max_hops {
            let fault = faults[node as usize];
            let open = !(u32::from(fault) | way_back) % (1 << (2 * self.dimensions));
            if fault & MISDELIVERS != 0 {
                return Ending { node, hops, status: Status::WrongDestination };
            } else if open == 0 {
                return Ending { node, hops, status: Status::Unreachable };
            }
            let direct = open & self.closer(node, destination);
            let port = if direct == 0 { open } else { direct }.trailing_zeros();
            (node, way_back) = (self.neighbour(node, port), 1 << (port ^ 1));
            if node == destination {
                return Ending { node, hops, status: Status::Reached };
            }
        }
        Ending { node, hops: max_hops, status: Status::InProgress }
    }

    /// A link fails in both directions. A tenth as many routers lose all their links, and as many misdeliver.
    fn draw_faults(self, seed: u64, failed_pct: f64) -> Vec<u16> {
        let [links, dead, confused] = ["links", "dead", "confused"].map(|name| Stream::named(seed, name));
        let router_is = |stream: Stream, node: u32| 1000.0 * stream.unit(node.into()) < failed_pct;
        let has_failed = |node: u32, port: u32| {
            let other = self.neighbour(node, port);
            let link = if port % 2 == 1 { other } else { node } * self.dimensions + port / 2;
            100.0 * links.unit(link.into()) < failed_pct || router_is(dead, node) || router_is(dead, other)
        };
        let fault = |node| {
            let ports: u16 = (0..2 * self.dimensions).map(|port| u16::from(has_failed(node, port)) << port).sum();
            ports | if router_is(confused, node) { MISDELIVERS } else { 0 }
        };
        (0..self.nodes()).map(fault).collect()
    }

    /// Every distance from 1 to the diameter is equally likely, so that lanes leave at very different hops.
    fn draw_endpoints(self, draws: Stream) -> [u16; 2] {
        let source = draws.below(0, self.nodes().into()) as u32;
        let mut slots = self.dimensions * self.side() / 2;
        let mut steps = 1 + draws.below(1, slots.into());
        let mut destination = source;
        // Each dimension has a slot for each step of half a turn, and `steps` of all the slots are taken.
        for dimension in 0..self.dimensions {
            let port = 2 * dimension + (draws.word(2) >> dimension & 1) as u32;
            for _ in 0..self.side() / 2 {
                if draws.below((2 + slots).into(), slots.into()) < steps {
                    (destination, steps) = (self.neighbour(destination, port), steps - 1);
                }
                slots -= 1;
            }
        }
        [source as u16, destination as u16]
    }
}

fn outcomes<const PARALLEL: bool>(output: &mut Array, call: &Call) -> Outcome {
    let (endpoints, faults) = (call.slice::<u16>(0)?, call.slice::<u16>(1)?);
    let (torus, max_hops) = (Torus::from_args(call, 2)?, call.int(4)?);
    if endpoints.len() != 2 * output.len() || faults.len() != torus.nodes() as usize {
        return Err("expected two endpoints for each outcome, and the faults of each node".into());
    }
    if let Some(node) = endpoints.iter().find(|&&node| u32::from(node) >= torus.nodes()) {
        return Err(format!("endpoint {node} is not one of the {} nodes", torus.nodes()).into());
    }
    let route = |(outcome, &message): (&mut u32, &[u16; 2])| {
        let Ending { node, hops, status } = torus.route(faults, message, max_hops);
        *outcome = node << 16 | u32::from(hops) << 8 | status as u32;
    };
    let (outcomes, messages) = (output.as_mut_slice()?, endpoints.as_chunks().0);
    if PARALLEL {
        outcomes.par_iter_mut().zip(messages).for_each(route);
    } else {
        outcomes.iter_mut().zip(messages).for_each(route);
    }
    Ok(())
}

fn faults(output: &mut Array, call: &Call) -> Outcome {
    let faults = Torus::from_args(call, 0)?.draw_faults(call.seed, call.float(2)?);
    if output.len() != faults.len() {
        return Err(format!("expected a buffer of {} nodes, found {}", faults.len(), output.len()).into());
    }
    output.as_mut_slice()?.copy_from_slice(&faults);
    Ok(())
}

fn endpoints(output: &mut Array, call: &Call) -> Outcome {
    let (torus, max_hops) = (Torus::from_args(call, 0)?, call.int(3)?);
    let (messages, []) = output.as_mut_slice::<u16>()?.as_chunks_mut() else {
        return Err("expected a buffer of shape [n, 2]".into());
    };
    let seeds = Stream::named(call.seed, "endpoints");
    messages.par_iter_mut().enumerate().for_each(|(index, message)| {
        *message = torus.draw_endpoints(Stream(seeds.word(index as u64)));
    });
    if call.int::<u8>(4)? != 0 {
        let faults = torus.draw_faults(call.seed, call.float(2)?);
        messages.par_sort_by_cached_key(|&message| torus.route(&faults, message, max_hops).hops);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::array::DType;
    use crate::cpu::Arg;

    const TORUS: Torus = Torus { dimensions: 4, bits: 3 };

    fn make(function: Function, shape: &[usize], args: &[i64]) -> Array {
        let mut array = Array::zeros(DType::U16, shape);
        function(&mut array, &Call { args: args.iter().copied().map(Arg::Int).collect(), seed: 3 }).unwrap();
        array
    }

    fn run(function: Function, endpoints: &Array, faults: &Array) -> Outcome<Vec<u32>> {
        let mut output = Array::zeros(DType::U32, &endpoints.shape()[..1]);
        let args = vec![Arg::Array(endpoints), Arg::Array(faults), Arg::Int(4), Arg::Int(3), Arg::Int(16)];
        function(&mut output, &Call { args, seed: 3 })?;
        Ok(output.as_slice()?.to_vec())
    }

    #[test]
    fn a_sound_network_takes_the_shortest_way() {
        let lengths = (0..2000).map(|seed| {
            let [from, to] = TORUS.draw_endpoints(Stream(seed));
            let apart = |shift: u16| (from >> shift & 7).abs_diff(to >> shift & 7);
            let hops = [0, 3, 6, 9].map(|shift| apart(shift).min(8 - apart(shift)) as u8).iter().sum();
            assert_eq!(
                TORUS.route(&[0; 4096], [from, to], 16),
                Ending { node: to.into(), hops, status: Status::Reached }
            );
            hops
        });
        assert!(lengths.unique().sorted().eq(1..=16));
    }

    #[test]
    fn faults_on_a_ring_give_each_ending() {
        let route = |faults: [u16; 8], max_hops| Torus { dimensions: 1, bits: 3 }.route(&faults, [0, 2], max_hops);
        let cut_at_the_source = [1, 2, 0, 0, 0, 0, 0, 0];
        assert_eq!(route(cut_at_the_source, 16), Ending { node: 2, hops: 6, status: Status::Reached });
        assert_eq!(route(cut_at_the_source, 3), Ending { node: 5, hops: 3, status: Status::InProgress });
        assert_eq!(route([0, 1, 2, 0, 0, 0, 0, 0], 16), Ending { node: 1, hops: 2, status: Status::Unreachable });
        let misdelivered = route([0, MISDELIVERS, 0, 0, 0, 0, 0, 0], 16);
        assert_eq!(misdelivered, Ending { node: 1, hops: 2, status: Status::WrongDestination });
    }

    #[test]
    fn links_fail_at_both_ends_and_at_the_rate_asked_for() {
        let faults = TORUS.draw_faults(1, 5.0);
        let failed = |node: u32, port: u32| faults[node as usize] >> port & 1 == 1;
        let ports = itertools::iproduct!(0..4096, 0..8).filter(|&(node, port)| failed(node, port)).collect_vec();
        assert!(ports.iter().all(|&(node, port)| failed(TORUS.neighbour(node, port), port ^ 1)));
        assert!((0.05..0.07).contains(&(ports.len() as f64 / (4096.0 * 8.0))));
    }

    #[test]
    fn sorting_lines_up_the_lanes_and_keeps_the_total_of_hops() {
        let network = make(faults, &[4096], &[4, 3, 5]);
        let apart = run(outcomes::<false>, &make(endpoints, &[5000, 2], &[4, 3, 5, 16, 0]), &network).unwrap();
        let together = run(outcomes::<true>, &make(endpoints, &[5000, 2], &[4, 3, 5, 16, 1]), &network).unwrap();
        let hops = |outcome: &u32| outcome >> 8 & 0xff;
        assert!(together.is_sorted_by_key(hops) && !apart.is_sorted_by_key(hops));
        assert!(apart.iter().sorted().eq(together.iter().sorted()));
        assert_eq!(apart.iter().map(|outcome| outcome & 0xff).unique().count(), 4);
    }

    #[test]
    fn an_endpoint_outside_the_network_is_refused() {
        let messages = Array::from_slice(&[1, 2], &[0u16, 4096]);
        let error = run(outcomes::<false>, &messages, &Array::zeros(DType::U16, &[4096])).unwrap_err();
        assert!(error.to_string().contains("endpoint 4096"));
    }
}

let swap (items : int array) i j =
  let kept = items.(i) in
  items.(i) <- items.(j);
  items.(j) <- kept

let rec sort before (items : int array) low high =
  if low >= high then items
  else
    let pivot = items.((low + high) / 2) in
    let rec up i = if before items.(i) pivot then up (i + 1) else i in
    let rec down j = if before pivot items.(j) then down (j - 1) else j in
    let rec partition from until =
      let i = up from in
      let j = down until in
      if i >= j then j else (swap items i j; partition (i + 1) (j - 1))
    in
    let middle = partition low high in
    ignore (sort before items low middle);
    sort before items (middle + 1) high

let rec fill items i seed =
  if i = Array.length items then items
  else (items.(i) <- seed; fill items (i + 1) (((seed * 1021) + 12345) mod 1048573))

let rec digest items i hash =
  if i = Array.length items then hash else digest items (i + 1) (((hash * 31) + items.(i)) mod 1000003)

let rec run items rounds hash =
  if rounds = 0 then hash
  else
    let last = Array.length items - 1 in
    let upwards = digest (sort (fun a b -> a < b) (fill items 0 rounds) 0 last) 0 hash in
    run items (rounds - 1) (digest (sort (fun a b -> a mod 1000 < b mod 1000) items 0 last) 0 upwards)

let () =
  let items = Array.make (int_of_string Sys.argv.(1)) 0 in
  Printf.printf "%d\n" (run items (int_of_string Sys.argv.(2)) 0)

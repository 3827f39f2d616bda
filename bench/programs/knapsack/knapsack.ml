let larger (a : int) b = if a > b then a else b

let rec offer best room weight worth =
  if room >= weight then begin
    best.(room) <- larger best.(room) (best.(room - weight) + worth);
    offer best (room - 1) weight worth
  end

let rec pack best items seed =
  if items = 0 then best.(Array.length best - 1)
  else begin
    offer best (Array.length best - 1) (1 + seed mod 97) (seed mod 1009);
    pack best (items - 1) ((seed * 1021 + 12345) mod 1048573)
  end

let input position = int_of_string Sys.argv.(position + 1)
let () = Printf.printf "%d\n" (pack (Array.make (input 0) 0) (input 1) 1)

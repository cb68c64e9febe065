"""The vocabulary of the made-up plots. No word belongs to two genres."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


GENRE_WORDS: dict[str, tuple[str, ...]] = {
    "Western": _words("""
        sheriff ranch outlaw cattle saloon cowboy horse frontier revolver stagecoach marshal posse
        prairie bandit canyon saddle rancher deputy gunfight bounty wagon railroad homestead rustler
        lasso spurs corral stampede mesa cactus prospector nugget duel holster tumbleweed rodeo
        settler gulch bronco sombrero drifter whiskey mustang herd gallows coyote"""),
    "Science Fiction": _words("""
        planet alien spaceship robot galaxy orbit scientist laser android colony asteroid reactor
        clone wormhole astronaut cyborg quantum satellite mutant hologram starship gravity teleport
        nebula rocket laboratory plasma comet airlock simulation lunar martian oxygen circuit
        capsule radiation telescope antimatter shuttle cosmos genome thruster warp probe solar
        crater"""),
    "Horror": _words("""
        ghost blood demon haunted corpse vampire curse scream cellar zombie nightmare coffin
        graveyard possessed werewolf attic ritual skull crypt exorcist fangs seance shadow morgue
        monster terror undead candle cobweb phantom ghoul asylum chainsaw tombstone howl creaking
        sinister dread occult poltergeist shriek rotting claws lurking eerie macabre"""),
    "Romance": _words("""
        love wedding kiss bride marriage heart engagement courtship passion lover proposal jealousy
        honeymoon fiance affair roses sweetheart embrace flirt longing suitor bouquet valentine
        groom elope devotion blush heartbreak darling tender adore soulmate vows crush reunion
        widower matchmaker moonlight picnic poem perfume locket romantic affection yearning
        café"""),
    "Crime": _words("""
        detective murder police gangster robbery suspect witness prison heist evidence mafia alibi
        ransom inspector blackmail smuggler vault informant fingerprint warrant precinct burglar
        homicide cartel getaway forgery stakeout bribe undercover arrest handcuffs casino mobster
        parole jury verdict prosecutor clue motive hostage pistol syndicate convict loot accomplice
        interrogation"""),
    "War": _words("""
        soldier battle army enemy sergeant platoon trench colonel invasion bomber regiment tank
        artillery sniper grenade lieutenant ambush bunker infantry surrender barracks convoy
        battalion medic rifle retreat siege armistice squadron corporal submarine torpedo minefield
        helmet bayonet veteran frontline parachute mortar brigade garrison deserter airfield
        resistance troops ration"""),
    "Comedy": _words("""
        prank roommate party joke clumsy boss disguise mishap neighbor hilarious bumbling
        embarrassing scheme chaos slapstick goofy banana wacky blunder hangover mixup awkward
        comedian giggle landlord fiasco prankster zany nerd fraternity antics pie spoof buffoon
        ridiculous silly tickle hiccup pajamas custard oddball farce bachelor klutz laughter
        gag"""),
    "Musical": _words("""
        song dance singer band concert stage piano orchestra melody audition chorus guitar rehearsal
        ballet composer broadway violin encore jazz duet lyrics trumpet cabaret opera conductor
        drummer album rhythm tango choir waltz spotlight ballad soprano tenor harmony vaudeville
        saxophone microphone tune anthem choreographer matinee banjo serenade overture"""),
    "Sports": _words("""
        coach team championship match boxer tournament stadium league trophy athlete referee
        baseball football training marathon goal rookie medal olympic quarterback pitcher knockout
        locker penalty sprint hockey tennis basketball playoff underdog scoreboard gym wrestler
        umpire jersey racket dribble touchdown semifinal goalkeeper relay inning striker halftime
        podium varsity"""),
    "Fantasy": _words("""
        wizard dragon kingdom magic princess spell sword castle elf prophecy quest enchanted knight
        sorcerer throne dwarf fairy potion goblin amulet unicorn troll realm wand giant crown
        oracle griffin rune scroll witch mermaid ogre talisman citadel phoenix apprentice portal
        cloak chalice centaur pixie alchemist dungeon scepter gnome"""),
    "Adventure": _words("""
        treasure island jungle expedition map pirate voyage explorer temple shipwreck compass cave
        mountain raft volcano safari lagoon ruins sailor harbor avalanche glacier canoe waterfall
        relic caravan oasis summit reef parrot anchor machete quicksand pyramid archaeologist
        castaway rapids rope lantern mutiny schooner tribe crocodile monsoon trek cliff"""),
    "Family Drama": _words("""
        mother father daughter son divorce hospital funeral inheritance sister brother grandmother
        illness childhood adoption orphan custody grief estranged uncle aunt nephew niece pension
        mortgage diagnosis forgiveness regret upbringing sibling twins nursing debt cousin
        grandfather pregnancy kitchen thanksgiving stepmother apology bedside diary widow toddler
        household reconcile eviction"""),
}

# Content words that say nothing about the genre.
SHARED_WORDS = _words("""
    story town night friend stranger journey secret plan morning city village road letter money
    house door window train week winter summer river street crowd promise message decision chance
    trouble danger truth mistake rumor visitor meeting evening corner table garden bridge market
    station office school doctor teacher driver leader partner rival arrives discovers decides
    returns escapes learns meets follows hides reveals refuses agrees searches warns remembers""")

FILLER_WORDS = _words("""
    the and to a of is in his her he she that with they for by on as at from but who when after
    their an it has him are into while then before was out up not them be""")
